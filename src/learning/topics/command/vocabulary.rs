//! Lists the words by which a project's commands are recognised in any ecosystem. White space
//! separates the entries of a list, unless its comment says otherwise.

/// The words in the name of a task or script that generates code.
pub const GENERATING_TASKS: &str = "bindgen bindings codegen gen generate mocks openapi proto \
    protobuf protos regen regenerate sqlc swagger";
/// The words in the name of a task or script that changes a database's schema.
pub const MIGRATING_TASKS: &str = "ef makemigrations migrate migration migrations";
/// The words in the name of a task or script that makes a release.
pub const RELEASING_TASKS: &str =
    "bump changeset changesets deploy publish release ship testflight";

/// The programs that generate code.
pub const GENERATORS: &str = "build_runner controller-gen graphql-codegen gqlgen mockery mockgen \
    oapi-codegen openapi-generator openapi-generator-cli protoc sourcery sqlc swag swiftgen templ \
    wire xcodegen";
/// The programs that change a database's schema.
pub const MIGRATORS: &str = "alembic dbmate drizzle-kit flyway goose liquibase phinx sqitch";
/// The programs that make a release.
pub const RELEASERS: &str = "bump-my-version bump2version bumpversion changeset goreleaser \
    jreleaser release-it release-plz semantic-release standard-version twine";
/// The programs, such as `prisma`, that are not build or test tools, and whose subcommand says what
/// a command does.
pub const OTHER_TASK_RUNNERS: &str = "atlas console diesel firebase fly flyctl hanami knex melos \
    netlify prisma sequelize sequelize-cli sqlx supabase tuist typeorm vercel wrangler xtask";
/// The programs that only run the tasks which a project defines for them.
pub const PROJECT_TASK_RUNNERS: &str = "doit fastlane inv invoke melos poe";
/// The programs whose `generate` subcommand scaffolds a new source file, and so is not the
/// project's recurring code generation.
pub const SCAFFOLDERS: &str = "hanami nest ng nx rails turbo";
/// The subcommands that only print what a tool knows.
pub const DESCRIBING: &str =
    "check current heads help history info lanes list ls show status version view";

/// The words in the name of a program or task that checks types.
pub const TYPE_CHECKS: &str = "basedpyright dialyzer mypy pyre pyright srb steep tsc tsgo ty type \
    typecheck types";
/// The words in the name of a task that runs several checks.
pub const COMBINED_CHECKS: &str =
    "check checks ci precommit preflight presubmit qa validate verify";
/// The words in the name of a program or task that runs tests and nothing else.
pub const TESTS: &str = "spec specs test tests";
/// The words in a test command that select the integration tests.
pub const INTEGRATION_TESTS: &str = "integration";
/// The words in a test command that select the end-to-end tests.
pub const END_TO_END_TESTS: &str = "acceptance connected cypress detox e2e playwright smoke";
/// The names of tasks and scripts that start the project's own program, or clean up after it.
pub const STARTING_TASKS: &str =
    "app clean cli demo dev down main preview restart run serve server start stop up watch";
/// The folders that hold a project's scripts.
pub const SCRIPT_FOLDERS: &str = "ci dev devtools hack script scripts tasks tool tooling tools";
/// The folders that hold a project's own program, and not its scripts.
pub const PRODUCT_FOLDERS: &str = "build cmd debug dist lib out release src target";

/// The programs that only time or limit the command after them.
pub const TIMERS: &str = "command env exec gtimeout nice nohup time timeout";
/// The commands that change the working folder.
pub const FOLDER_CHANGES: &str = "cd chdir push-location pushd set-location";
/// The programs that prepare the shell for the commands after them.
pub const ACTIVATORS: &str = ". chruby conda fnm nvm pyenv rbenv rvm sdk source";

/// The options whose value is the next word, and which say how a command has to be run.
pub const OPTIONS_WITH_VALUE: &str = "-B -C -F -P -S -c -f -m -p -pl --build --config \
    --configuration --cwd --dir --directory --env --extra --features --file --filter --flavor \
    --framework --group --manifest-path --package --package-path --prefix --preset --profile \
    --project --settings --tags --target --test-dir --with -configuration -derivedDataPath \
    -destination -project -scheme -sdk -tags -testPlan -workspace";
/// The options that pick single tests by name, if they come after the task.
pub const TEST_SELECTORS: &str = "-Dit.test -Dtest -R -g -k -only-testing -run -t --example \
    --filter --grep --gtest_filter --name --plain-name --run --test-name-pattern \
    --testNamePattern --testPathPattern --testPathPatterns --tests";
/// The options that only change how much a command prints or caches.
pub const OUTPUT_OPTIONS: &str = "-count -q -quiet -v -vv -vvv -xvs --color --colors --console \
    --message-format --no-ansi --no-color --no-header --no-progress --nocapture --nologo \
    --output-on-failure --quiet --reporter --silent --stacktrace --tb --verbose --verbosity";
/// The options that say where a command writes its result or its log.
pub const OUTPUT_FILES: &str =
    "-coverprofile -o -resultBundlePath --junitxml --log-file --logger --outfile --output";
/// The arguments that are so common that a default command, such as `cargo test`, still counts as
/// obvious with them.
pub const USUAL_ARGUMENTS: &str = "- -- . ./... -l -s -w -x --all --all-targets --check --fix \
    --lib --no-build --no-restore --noEmit --release --run --workspace --write build check clean \
    lib run spec src test tests";

/// The commands that anyone who knows an ecosystem tries first, as [`super::invocation`] names
/// them. A comma separates the entries.
pub const DEFAULT_COMMANDS: &str = "bazel build, bazel test, black, bun install, bun test, bundle, \
    bundle exec rspec, bundle exec rubocop, bundle install, cabal build, cabal test, cargo add, \
    cargo build, cargo check, cargo clippy, cargo fmt, cargo test, cargo update, cmake, \
    composer install, ctest, dart analyze, dart format, dart pub get, dart test, deno check, \
    deno fmt, deno lint, deno test, docker build, docker compose build, dotnet build, \
    dotnet format, dotnet restore, dotnet test, flake8, flutter analyze, flutter pub get, \
    flutter test, g++, gcc, go build, go fmt, go get, go mod download, go mod tidy, go test, \
    go vet, gofmt, golangci-lint, gradle build, gradle test, gradlew build, gradlew test, javac, \
    make, mix compile, mix format, mix test, mvn compile, mvn package, mvn test, mvnw compile, \
    mvnw package, mvnw test, mypy, ninja, npm build, npm ci, npm install, npm test, npx eslint, \
    npx jest, npx prettier, npx tsc, npx vitest, phpunit, pip install, pnpm install, pytest, \
    python compileall, python py_compile, python pytest, python unittest, rails test, rake test, \
    rspec, rubocop, ruff, ruff check, ruff format, sbt compile, sbt test, shellcheck, stack build, \
    stack test, swift build, swift test, tsc, uv sync, yarn, yarn install, zig build";

/// The names of the files that define a project's tasks, in lower case.
pub const BUILD_FILES: &str = ".gitlab-ci.yml .mise.toml .pre-commit-config.yaml .travis.yml \
    azure-pipelines.yml build.bazel build.gradle build.gradle.kts build.sbt build.xml build.zig \
    cargo.toml cmakelists.txt cmakepresets.json composer.json contributing.md deno.json \
    development.md fastfile gnumakefile jenkinsfile justfile lefthook.yml magefile.go makefile \
    makefile.toml melos.yaml meson.build mise.toml mix.exs noxfile.py nx.json package.json \
    package.swift phpunit.xml phpunit.xml.dist pom.xml pubspec.yaml pyproject.toml pytest.ini \
    rakefile releasing.md settings.gradle settings.gradle.kts setup.cfg taskfile.yaml taskfile.yml \
    tox.ini turbo.json";
/// The parts of a path that mark a CI workflow, or a build file with a name of the project's own.
pub const BUILD_PATHS: &str =
    ".buildkite/ .cargo/config .circleci/ .csproj .github/workflows .sln .xcscheme";
/// The options and subcommands with which a program lists its tasks or build targets, such as
/// `--list`.
pub const LISTING: &str = "--list --list-all --list-presets --tasks -list -showdestinations simctl";
/// The words with which an agent asks for the help, the tasks or the place of one program.
pub const ASKING: &str = "--help -T help tasks where which";
