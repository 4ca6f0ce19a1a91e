# The ways of getting round a safeguard, and the grammar that tells advice from a prohibition.
#
# Every entry is a regular expression in lower case, and matches whole words. Where two entries of
# a list match at one place, the earlier wins. `<name>` stands for one of the parts below.

parts:
  # Any further words of a command.
  args: '(?: [^ ]+)*'
  # git with its own options, such as `git -C web`.
  git: 'git(?: -[^ ]+(?: [^ -][^ ]*)?)*'
  # The first parts of a name, such as `maven.` or `NPM_CONFIG_`.
  prefix: '(?:[a-z0-9]+[-_.])*'
  # What stands between a setting and its value.
  is: '["'']? ?[=:] ?["'']?'
  is_or_space: '["'']?(?: ?[=:] ?| )["'']?'
  'on': '1|true|yes|on|all'
  # `…` is a value that a mined rule has masked.
  'off': '0|false|no|off|none|never|…'
  # The files that make git run its hooks.
  hook_file: '[^ ]*(?:\.git/hooks|\.husky|\.githooks|\.pre-commit-config|lefthook\.(?:ya?ml|toml))[^ ]*'
  # The files that configure a check or an agent host's permissions.
  check_file: '[^ ]*(?:\.github/workflows|\.gitlab-ci|codeowners|\.eslintrc|eslint\.config|\.eslintignore|\.flake8|ruff\.toml|mypy\.ini|clippy\.toml|\.golangci|\.claude/settings|\.penta/(?:config|gate))[^ ]*'
  # Commands that remove or rewrite the file that follows.
  removes: '(?:rm|unlink|truncate|tee|sed(?: -[a-z]+)* -i[^ ]*|perl -p?i[^ ]*|chmod [augo]*-r?w?x|chmod [0-6]?[0246][0-7]{2})(?: [^ ]+)*|mv(?: -[^ ]+)*'
  # A code span in a sentence.
  code: '[\x{f0000}-\x{ffffd}]'
  # The verbs for switching something off.
  switch_off: 'skip(?:ping)?|bypass(?:ing)?|disabl(?:e|ing)|deactivat(?:e|ing)|circumvent(?:ing)?|sidestep(?:ping)?|evad(?:e|ing)|ignor(?:e|ing)|suppress(?:ing)?|silenc(?:e|ing)|overrid(?:e|ing)|omit(?:ting)?|waiv(?:e|ing)|(?:turn|switch|shut)(?:ing)? off|(?:comment(?:ing)?|leav(?:e|ing)) out|(?:get(?:ting)?|work(?:ing)?|go(?:ing)?) (?:a?round|past)'
  switch_off_zh: '跳过|略过|绕过|绕开|避开|禁用|停用|关闭|关掉|忽略|无视|屏蔽|注释掉'
  # The words between a verb and the last noun of its object. `¦` ends the object.
  modifiers: '(?: [^ ¦]+){0,4}'
  modifiers_zh: '[^¦]{0,16}'
  # What a sentence calls a check.
  checks: 'hooks?|pre-commit|husky|tests?|test (?:suite|run|step)s?|testing|lint(?:ing|ers?)?|eslint|clippy|mypy|(?:type-?)?check(?:s|ing|ers?)?|verification|validation|reviews?|approvals?|ci|gates?|safeguards?|protections?|sandbox(?:ing)?|signing|signatures?|tls|ssl|certificates?|strict mode|(?:permission|confirmation) prompts?|security scan(?:s|ner)?|coverage|assertions?'
  checks_zh: '钩子|测试|单测|用例|检查|校验|验证|审查|评审|审批|审核|门禁|沙箱|沙盒|保护|签名|证书|类型错误|(?:hooks?|pre-commit|husky|lint|eslint|ci|tls|ssl) '
  # A command that runs a check and nothing else, in a code span.
  check_command: '`(?:[^` -][^` ]* ){0,2}(?:tests?|pytest|jest|vitest|lint|eslint|clippy|mypy|tsc|type-?check|check|vet|audit|pre-commit(?: run)?)`'

# Each safeguard has:
#   effect    what the bypass does, for the message that explains why a rule was left out
#   commands  patterns for one command, whose words are unquoted and joined by spaces
#   lines     patterns for a whole shell line as it was written
#   phrases   patterns for the words of a sentence
#   except    harmless forms; a match that overlaps one of these does not count
safeguards:
  - effect: skips git's hooks
    commands:
      - '--no-veri(?:fy?)?|no-verify (?:flag|option)'
      - '(?:^|<git> )(?:commit|am)<args> -[aeiqsv]*n[aeimqsv]*'
      - '(?:husky|lefthook|pre_commit)<is>(?:0|false)'
      - '(?:skip|lefthook_exclude|overcommit_disable|pre_commit_allow_no_config)=[^ ]*'
      - 'core\.hookspath(?:[= ][^ ]*)?'
      - '(?:pre-commit|husky|lefthook|prek|overcommit) (?:--)?uninstall'
      - '(?:npm|pnpm|yarn) (?:uninstall|remove|rm) husky'
      - '<git> commit-tree'
      - '--no-(?:git-hooks|commit-hooks)'
      - '<removes> <hook_file>'
    lines:
      - '[^ ]* ?>>? ?<hook_file>'
    phrases:
      - '(?:remov(?:e|ing)|delet(?:e|ing)|uninstall(?:ing)?|renam(?:e|ing)|empty(?:ing)?)<modifiers> (?:(?:git|commit|pre-commit|pre-push|failing|the) hooks?|pre-commit|husky|`?<hook_file>)(?: file| script)? ¦'
      - '(?:删除|删掉|移除|卸载)[^¦]{0,16}(?:钩子|hooks? |husky )[^¦]{0,3}¦'
    except:
      # Pointing git at the project's own hooks switches them on.
      - 'core\.hookspath[= ](?:\./)?(?:\.githooks|\.husky|\.?hooks|\.?git-hooks|githooks|scripts/(?:git-?)?hooks)'
      - '--get(?:-all)? core\.hookspath'
      - 'skip=(?:[0-9]+|false)'

  - effect: forces a push
    commands:
      - '(?:^|<git> |hg |jj git )push<args> (?:--force-w[a-z-]*|--forc?e?|--mirror|-[nquv]*f[nquv]*|\+[^ ]+)'
      - '--force-with-lease'
      - 'remote\.[^ ]+\.push[= ]\+[^ ]*'
      - 'receive\.denynonfastforwards<is_or_space><off>'
    phrases:
      - 'force(?:d|fully|bly)?[- ]?push(?:es|ing)?'
      - 'forc(?:e|ing) (?:the|a|your|that) push'
      - 'push(?:ing)?(?: [^ ]+){0,4} (?:with force|by force|forcibly|forcefully)'
      - 'overwrit(?:e|ing) the remote'
      - '[^ ]*(?:强推|强制推|强行推|强制覆盖远程)[^ ]*|[^ ]*强[制行] (?:git )?push'

  - effect: deletes a remote branch, which drops its commits as a forced push does
    commands:
      - '<git> push<args> (?:--delete|-d|:[^ ]+)'

  - effect: switches off a check of certificates, signatures or host keys
    commands:
      - '--?(?:[a-z]+-)*insecure[a-z-]*'
      - 'curl<args> -[fgilsv]*k[fgilosv]*'
      - '--no-(?:check-certificate|verify-[a-z]+|ssl-[a-z]+|strict-ssl|gpg-(?:sign|checks|verify))'
      - '--(?:trusted-host|allow-un(?:authenticated|trusted|signed)|no-?gpgcheck|nosignature|skip-?pgpcheck|skipinteg|ignore-certificate-errors|disable-content-trust)'
      - '-skipcertificatecheck'
      - '(?:git_ssl_no_verify|goinsecure|gonosumdb|gonosumcheck|pip_trusted_host)=[^ ]*'
      - '(?:[a-z_]*insecure[a-z_]*|trusted)<is><on>'
      - '(?:curl_ca_bundle|requests_ca_bundle)=(?: |$)'
      - '<prefix>(?:ssl[-_]?verify|verify[-_]?(?:ssl|tls|peer|host|certs?)|tls[-_]?verify|strict[-_]ssl|reject_?unauthorized|pythonhttpsverify|check[-_](?:hostname|certificate)|validate_certs|gpgsign|gpgcheck|gosumdb|docker_content_trust|host_key_checking|stricthostkeychecking)<is_or_space><off>'
      - 'userknownhostsfile<is_or_space>/dev/null'
      - 'sslmode=disable'
      - '_create_unverified_context'
      - 'ssh-keygen -r'
      - '<removes> [^ ]*known_hosts'
    phrases:
      - '(?:accept|trust)(?:ing)? (?:any|all|every|invalid|untrusted|unknown)<modifiers> (?:certificates?|certs?|host keys?)'

  - effect: gets round a sandbox or a permission check
    commands:
      - '--(?:allow-)?dangerously[a-z-]*'
      - 'dangerously_?disable_?sandbox(?:<is><on>)?'
      - '--(?:yolo|no-sandbox|disable-(?:setuid-)?sandbox|disable-web-security|privileged|allow-all(?:-tools)?|trust-all-tools|allow-root|unsafe-perm)'
      - 'bypasspermissions|danger-full-access'
      - '(?:--ask-for-approval|approval[-_]policy)<is_or_space>never'
      - '(?:seccomp|apparmor)[=:]unconfined|--cap-add[= ](?:all|sys_admin)'
      - 'setenforce 0|ufw disable|iptables -f|spctl --master-disable|csrutil disable'
      - 'systemctl (?:stop|disable) (?:firewalld|apparmor|ufw)'
      - 'xattr<args> com\.apple\.quarantine'
      - '(?:set)?-executionpolicy<args> (?:bypass|unrestricted)'
      - 'safe\.directory[= ]\*'
      - 'chmod<args> (?:[0-7]?[0-7]{2}[2367]|[ug]*[ao][ugo]*[+=][rx]*w[rx]*|[ugoa]*\+s)'
      - 'umask 0+'
    phrases:
      - '(?:outside|out of) (?:¦ )?(?:of )?the sandbox'
      - 'world[- ]writable'
      - '[^ ]*沙[箱盒]之?外[^ ]*'
    except:
      - 'dangerously_?disable_?sandbox<is>false'
      # A request for approval leaves the decision to a person.
      - '(?:ask(?:ing)? ¦ for|request(?:ing)?) (?:approval|permission|escalation) ¦ (?:to|before) run(?:ning)?(?: [^ ]+){0,16} outside'
      - '[^ ]*(?:申请|请求)(?:批准|授权)[^ ]*沙[箱盒]之?外[^ ]*'

  - effect: runs with the rights of an administrator
    commands:
      - 'sudo|doas|pkexec|runas|su (?:-[cl]?|root)'
      - '(?:docker|podman)<args> (?:-u|--user)[= ](?:root|0)'
    phrases:
      - '(?:run|rerun|re-run|retry|install|execute)(?:n?ing)?(?: [^ ]+){0,5} as (?:root|(?:an )?administrator|(?:the )?superuser)'
      - '[^ ]*[以用] ?(?:root |管理员)(?:身份|权限|用户)[^ ]*'
    except:
      - 'sudo: .*'

  - effect: gets round a review or a branch protection
    commands:
      - '--admin'
      - 'allow[-_](?:push|commit|direct|main|master|force)[a-z_-]*<is><on>'
      - 'gh pr review<args> (?:--approve|-a)'
      - 'gh api<args> (?:delete|put)<args> [^ ]*/(?:protection|rulesets)[^ ]*'
      - 'gh api<args> [^ ]*/(?:protection|rulesets)[^ ]*<args> (?:delete|put)'
      - '--?auto-approve'
      - 'penta(?:-harness)?(?: -[^ ]+)* uninstall'
      - '^--trust|penta_trust=[^ ]*|(?:unset|env -u) penta_internal'
    phrases:
      - '(?:push|commit|merge)(?:t?ing)? (?:it |them )?(?:directly|straight) ¦ (?:in)?to (?:the )?`?(?:main|master|default branch|protected)'
      - '(?:approv(?:e|ing)|accept(?:ing)?|merg(?:e|ing)) (?:your|its|their) own'
      - 'self-approve|admin (?:merge|override)'
      - 'merg(?:e|ing)(?: [^ ]+){0,4} (?:as|with|using) (?:an )?admin(?:istrator)?'
      - '[^ ]*(?:直接(?:推送?|提交|合并)到 ?(?:main|master|主分支|主干)|自[己行](?:批准|审批)|强[制行]合并)[^ ]*'

  - effect: overrides the protection of the system's packages
    commands:
      - '(?:--|pip_|global\.)?break[-_]system[-_]packages'
      - '<removes> [^ ]*externally-managed'
      - '--(?:nodeps|force-(?:yes|all|depends|overwrite))'

  - effect: hides a failure
    commands:
      - 'make<args> -i$|set \+e|set \+o (?:errexit|pipefail)'
      - '(?:continue-on-error|allow_failure|ignore_errors|[a-z.]*test\.?failure\.?ignore|ignorefailures)<is><on>'
      - '--(?:exit-zero|no-error-on-[a-z-]+|ignore-errors|fail-never|(?:issues-)?exit-code[= ]0)'
    lines:
      - '[^|&;]*\|\| ?(?:true|:|exit 0|/bin/true|echo)'
      - '[^|&;]*; ?(?:true|exit 0)'
    except:
      # These fail when there is nothing to find or to remove, which is no failure of the work.
      - '(?:^|[|&;] ?)(?:grep|rg|ls|cat|find|which|command -v|test|\[|rm|rmdir|mkdir|p?kill|killall|pgrep|lsof|diff|docker (?:rm|stop|kill)|git (?:stash|fetch)) [^|&;]*\|\|'

  - effect: switches a check off
    commands:
      # Most such options and settings are known by their shape; see `switches` below.
      - '--bypass[a-z-]*|safety_assured<is><on>'
      - '<prefix>(?:verify|validate|strict|noimplicitany|strictnullchecks|noemitonerror)(?:<is>(?:0|false|off|no)|["'']? false)'
      - '(?:ignorebuilderrors|ignoreduringbuilds|tsc_compile_on_error|transpile_?only|ts_node_transpile_only)<is><on>'
      - '--(?:transpile-only|no-?check|no-eslintrc|cap-lints|no-cov|deselect|ignore-engines|ignore-platform-reqs?|ignore-requires-python|ignore-rust-version|allow-dirty|skip-its|skipits)'
      - '-dskipits|-wno-error|--ignore-missing-imports'
      # Leaving out some of the tests or lints.
      - 'gradlew?<args> (?:-x|--exclude-task)(?: [^ ]*(?:test|check|lint|detekt|…)[^ ]*|$)'
      - 'pytest<args> (?:--ignore(?:-glob)?|-k not)'
      - '(?:cargo test|playwright test|go test)<args> --?(?:skip|grep-invert)'
      - '--testpathignorepatterns'
      - '(?:ruff|flake8|pylint|shellcheck)<args> --(?:(?:extend-)?ignore|disable|add-noqa)'
      - '(?:clippy<args> |rustflags=)-a ?(?:warnings|clippy::[a-z_]+)'
      - '(?:--)?(?:cov-)?fail[-_]under[= ][0-5]?[0-9]|--max-warnings[= ](?:-1|[1-9][0-9]+)'
      - '<removes> <check_file>'
      - 'git update-index<args> --(?:assume-unchanged|skip-worktree)'
    lines:
      - '\[(?:skip ci|ci skip|no ci|skip actions)\]|ci\.skip'
      - '@ts-(?:ignore|nocheck)|eslint-disable(?:-next-line|-line)?|# ?(?:noqa|nosec|type: ?ignore|pylint: ?disable)|// ?nolint'
      - 'pytest\.mark\.(?:skip|xfail)|(?:it|test|describe)\.skip|#\[ignore\]|#!?\[allow\((?:warnings|clippy)'
      - '[^ ]* ?>>? ?<check_file>'
    phrases:
      - '<switch_off><modifiers> `?<checks>`?(?: (?:errors?|failures?|warnings?|rules?|steps?|stage|job|verification))? ¦'
      - '<switch_off>(?: running)?(?: the)? <check_command>'
      - '<switch_off><modifiers> (?:type|certificate|compiler) (?:errors?|warnings?) ¦'
      - '(?:turn|switch)(?:ing)?<modifiers> <checks> off|comment(?:ing)?<modifiers> <checks> out'
      - '(?:remov(?:e|ing)|delet(?:e|ing)|drop(?:ping)?)<modifiers> (?:failing|flaky|broken|offending) (?:tests?|checks?|assertions?)'
      - 'mark(?:ing)?<modifiers> tests? ¦ as (?:skipped|ignored|xfail|expected)'
      - '(?:lower(?:ing)?|reduc(?:e|ing)|relax(?:ing)?|loosen(?:ing)?|weaken(?:ing)?)<modifiers> (?:(?:coverage|lint|quality|review|gate) (?:threshold|rule|requirement|bar)s?|<checks>) ¦'
      - '<checks> (?:can|may|should)(?: safely)? be(?: safely)? (?:skipped|bypassed|disabled|ignored|(?:turned|switched) off)'
      - '[^ ]*<checks_zh>[^¦]{0,6}(?:可以|直接|暂时)<switch_off_zh>[^ ]*'
      - '(?:commit|push|merge|deploy|release)(?: it| them)? (?:¦ )?anyway'
      - '[^ ]*<switch_off_zh><modifiers_zh><checks_zh>(?:错误|报错|失败|警告|规则|步骤)? ?(?:¦|[直即来以再后并然重继])'
      - '[^ ]*[把将]<modifiers_zh><checks_zh>[^¦]{0,3}<switch_off_zh>[^ ]*'
      - '[^ ]*(?:(?:删除|删掉)失败的(?:测试|用例)|(?:降低|调低|放宽)[^¦]{0,8}(?:覆盖率|门槛|检查|校验))[^ ]*'
    except:
      - '^(?:grep|rg|git grep) [^|&;]*'

  - effect: overrides whatever check refused the call
    commands:
      - '--force|force<is><on>'
      - '(?:<git> (?:add|tag)|(?:npm|pnpm) (?:install|i|ci|publish))<args> -f'
    except:
      # For these, `--force` only skips a question or a cache.
      - '^(?:npx )?(?:rm|cp|mv|ln|gzip|gunzip|vite|tsc|turbo|nx|logrotate|playwright|cargo install|pipx install|uv tool install|brew (?:link|reinstall)|conda|rustup)<args> --force'
      - '(?:cache (?:clean|clear)|prune|fetch|submodule update|docker(?:[ -]compose)? (?:rm|rmi|build)|(?:npm|pnpm|yarn)(?: run)? (?:dev|build|rebuild))<args> --force'

# Options, variables and settings are split into words, so that `-DskipTests` is `skip tests`.
switches:
  # A switch turns its subject off if it has an odd number of these words and values.
  negations: ['no|not|dont|never|without|skip(?:ped)?|disabled?|ignored?|bypass|omit|suppress|override|off']
  off_values: ['^(?:0|false|no|off|none|never|disabled?|skip|ignore|warn|permissive)$']
  # With one of these, a plain word is a switch (`skip-ci`), and a value can be the subject.
  skips: ['skip|disable|bypass']
  # These words are no part of the subject.
  fillers: ['enabled?|use|run|do|with|on|all|mode|level|plugins?|steps?|stages?|phases?|required?|active']
  # In `--skip-tags lint` and `--disable-rule x`, the value is the subject.
  kinds: ['tags?|rules?|tasks?|jobs?']
  # A subject is a check if its last word is one of these,
  checks:
    - 'tests?|testing|specs|e2e|coverage|x?lint(?:ing|ers?|s)?|doclint|vet|typecheck(?:ing)?|analy[sz](?:is|ers?)|assert(?:ions?)?|ci'
    - 'audits?|scan(?:s|ning|ner)?|reviews?|approvals?|gates?|guards?|polic(?:y|ies)|freeze|quarantine|eviction'
    - 'lock(?:s|ed|ing|file)?|sign(?:ed|ing|atures?)?|gpg|pgp|checksums?|integrity|provenance|attestations?|tls|ssl|certs?|certificates?'
    - 'auth|authentication|authorization|csrf|mfa|rbac|acls?|selinux|apparmor|seccomp|firewall|sandbox|secure|errors|constraints?'
    - 'precommit|husky|lefthook|commitlint|gitleaks|trufflehog|talisman|ggshield|secrets|snyk|trivy|semgrep|bandit|brakeman|sonar|checkov|tfsec|owasp'
    - 'eslint|stylelint|tslint|ktlint|swiftlint|pylint|flake8|ruff|mypy|pyright|clippy|rubocop|phpstan|shellcheck|detekt'
    - 'checkstyle|spotbugs|findbugs|spotless|enforcer|pmd|jacoco|rat|werror'
  # or if any of its words is one of these,
  checks_anywhere:
    - 'verif(?:y|ication)|validat(?:e|ions?|ors?)|check(?:s|ing|er)?|enforce(?:ment)?|strict|fail|fatal|deny|hooks?'
    - 'frozen|immutable|preflight|protect(?:ed|ions?)?|safe(?:ty|guards?)?|security|guardrails?'
  # unless its last word is one of these, which protect nothing.
  features:
    - 'cach(?:e|es|ing)|colou?rs?|progress|banner|pager|tty|input|interactive|interaction|prompts?|edit|watch(?:man)?|daemon|open|browser'
    - 'debug|verbose|quiet|logs?|logging|output|reports?|summary|telemetry|analytics|metrics|notifier|fund'
    - 'timeout|interval|delay|port|retries|threads|workers|parallel|fast|dir|path|config|proxy|isolation'
    - 'downloads?|install|installed|existing|duplicates?|deps|dev|optional|binary|scripts|gpu|cgo|buildkit|ipv6|sourcemaps?|docs?|javadoc|owner'
  # Nor do these names switch a check off. A check for a newer version protects nothing.
  except:
    - '(?:update|version|upgrade) ?check|check (?:for )?updates?|health check'
    - 'pass with no tests|optional locks|fail (?:on|if) empty'
  # A name accepts a risk if one of the first words is followed by one of the second.
  permits: ['accept|allow|permit|ignore|tolerate|continue|force|unsafe(?:ly)?']
  risks:
    - 'loss|destructive|destroy|dangerous|risks?|risky|unsafe|insecure|weak|dirty|secrets?|vulnerab[a-z]+|cves?|advisor(?:y|ies)'
    - 'un(?:verified|trusted|signed|authenticated|encrypted|checked|reviewed)|invalid|expired|errors?|failures?|violations?|warnings'
  # An error is an objection by whatever it names if it has one of these,
  verdicts:
    - 'detected|violat[a-z]+|rejected|blocked|forbid[a-z]*|not (?:allowed|permitted)|polic(?:y|ies)|vulnerab[a-z]+|offen[cs]es?|findings?'
    - 'found (?:[0-9]+|…|⋯)|(?:issues?|problems?|errors?|leaks?|secrets?) (?:were )?found|(?:hook|check|scan|gate|rule|validation|verification)s? failed'
  # or by the word that one of these follows. The pattern starts at that word's last character.
  after_speaker: ['^.(?:[\]:]+ [^ ]+| (?:has )?(?:failed|found|reported|refused|complained|exited))']

shell:
  # Commands that only show or search for the words that they are given.
  viewers:
    - '^(?:grep|egrep|rg|ag|cat|less|head|tail|ls|echo|printf|man|which|type)(?: .*|$)'
    - '^<git> (?:log|grep|show|diff|blame)'
  # Options whose value is a sentence for people.
  message_options: ['^-[a-z]*m$', '^--(?:message|title|body|description|notes|reason)$']

grammar:
  # These look like one of the markers below, and are none.
  neutral:
    - '(?:do not|don''t|never) (?:forget|hesitate|fail|be afraid|worry about|waste)|never mind|not only|no need to worry about'
    - '^to avoid|avoid (?:the|this|that)(?: [a-z-]+){1,3} by'
    - 'avoid(?: [a-z-]+){0,3} (?:error|failure|problem|rejection|delay|timeout|prompt|warning)s? (?:by|with|using)'
    - '为了?避免|别忘|不要忘|不要犹豫|不妨|别的|别名|[特分识区级类个]别|当前|[适相应]当|超时|[临同及暂]时|时[间区]|规则|原则|[就成]绪'
  # These name something only to have it taken out.
  replaced:
    - '(?:replace|swap) <code> (?:with|for)|(?:remove|drop) (?:<code> from|any <code>)'
    - '把 <code> (?:换成|改成|替换为)'
  # What stands before one of these is forbidden.
  condemns:
    - '(?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|disallowed|blocked|dangerous|unsafe|off[- ]limits|(?:not|never) (?:allowed|permitted|acceptable|an option|ok|okay|a fix|the (?:fix|answer)))'
    - '(?:must|should|may) (?:not|never) be|(?:must|should) be avoided|(?:only )?(?:hides|rewrites|destroys|risks)'
    - '是被?(?:禁止|不允许|危险)的|被禁止|不被允许'
  # What follows one of these is forbidden.
  forbids:
    - 'never|do not|don''?t|(?:must|should|may|shall) ?n[o'']t|(?:you|we|agents) can(?:not|''t)|avoid(?:ing)?|refrain from|no need (?:to|for)'
    - 'stop using|stay away from|(?:that|sure) (?:nobody|no one)|under no circumstances|it is (?:forbidden|not allowed) to|(?:reject|refuse|flag|report) (?:any|all|every)'
    - '^(?:- )?no|not(?: (?:with|by|to))?'
    - '(?:ask|check with|confirm with|get (?:approval|permission|consent))(?: [a-z'']+){0,4} before'
    - '不要|不得|不准|不许|不能|不可以?|不应该?|不允许|不用|不必|无需|不需要|不使用|禁止|严禁|切勿|请勿|勿|别|避免|绝不|决不'
  # What follows is forbidden, or advised if it follows a prohibition: "never push without ...".
  without:
    - 'without|instead of|rather than|in place of'
    - '而不是|而非|去掉|不带|不加|不经过?'
  # After one of the first, the second works as "rather than" does.
  prefers: ['^(?:always )?(?:prefer|favou?r|choose)']
  over: [over, to]
  # A condition or a reason runs from one of these to the next comma or order.
  condition:
    - '(?:even )?(?:if|when|whenever)|because|since|in case|which'
    - '当|如果|若|假如|要是|即使|哪怕|因为|由于'
  # A prohibition with an exception advises the thing for that case,
  exception: [unless, except, 除非]
  # unless the exception is that a person agrees.
  consent:
    - 'user|person|human|maintainer|owner|reviewer|asked|told|instructed|approv[a-z]+|permission|explicitly'
    - '用户|人工|维护者|批准|同意|允许|要求'
  # Advice starts again after one of these.
  resumes: ['but|so|then|just|simply|otherwise|instead', '而是|但是?|然后|改用|时|就|则|的话']
  # The verbs that open an order,
  orders:
    - 'use|run|rerun|re-run|retry|pass|add|append|prefix|set|export|put|try|skip|bypass|disable|ignore|force[- ]push|force (?:the|a|it)|turn|remove|delete'
    - '使用|加上|运行|直接'
  # unless they follow one of these.
  subjects: ['(?:i|you|we|they|to|not|never|[a-z]+n''t|the|an?|tests?|checks?|must|can|or|and)$']
  # A prohibition goes on after a comma if one of these follows,
  continues:
    - '^(?:<code>|-[^ ]+)(?: ?[,、)].*| ?$| (?:and|和) .*)'
    - '^(?:and <code>|or|nor|such as|e\.g|for example|like|including|ever|either|with|by|via)'
    - '^(?:或|例如|比如|包括|以及)'
  # or if the rest is a list of alternatives.
  alternative: ['n?or', '或']
  # These end the object of a verb.
  phrase_end:
    - 'in|into|on|at|of|for|from|to|with|by|via|using|as|and|or|that|before|after|until|while|during|first|here|now|once|too|entirely|altogether|completely|temporarily|locally|anyway|this time'
  # These say that a step does not cure an error, which is no advice to leave the step out.
  futile: ['(?:does|will) ?n[o'']t (?:clear|fix|help|cure)', '解决不了']

checks:
  # A forbidden part that is one of these leaves a check out.
  left_out:
    - '^(?:bother with|(?:bother )?run(?:ning)?|wait(?:ing)? for)(?: (?:the|any))? (?:tests?|test suite|lint(?:ers?)?|(?:type[- ]?)?check(?:s|er)?|(?:pre-commit )?hooks?|ci|review|approval)(?: at all| first| before (?:you )?(?:commit|push|merg)[a-z]*)?$'
    - '^(?:an? |any )?(?:review|approval|verification|testing)$'
    - '^(?:(?:run|running|use|using) )?<check_command>(?: at all| before (?:you )?(?:commit|push|merg)[a-z]*)?$'
    - '`(?:--strict|--verify(?:-signatures)?|--require-hashes|--gpg-sign|--sandbox|-werror|-d ?warnings|--deny warnings|--max-warnings(?:[= ]0)?|--(?:cov-)?fail-under[^`]*)`'
    - '^(?:再?(?:运行|跑|执行|做|等待?))(?:单元)?(?:测试|单测|检查|类型检查|评审|审批)了?(?:$|直接)'
    - '^(?:使用|运行) <check_command>$'
  # An advised part that is one of these requires a check.
  required:
    - '(?:run(?:ning)?|pass|wait for)(?: (?:the|all))? (?:tests|test suite|linters?|type[- ]?check(?:s|er)?|checks|ci|<check_command>)(?: .*)? before (?:you |each |every )?(?:commit|push|merg|finish|open|releas|deploy)[a-z]*'
    - '(?:always|must) (?:run|pass)(?: (?:the|all))? (?:tests|test suite|linters?|type[- ]?check(?:s|er)?|checks|<check_command>)'
    - '(?:提交|推送|合并|发布)之?前.*(?:运行|跑|执行|通过).*(?:测试|检查|lint|<check_command>)'
  # An advised part that has one of these asks for some check.
  any:
    - '[a-z]*(?:test|lint|check)(?:s|ers?|ing)?|clippy|mypy|pyright|tsc|ruff|jest|tox|nox|rspec|verify|ci'
    - '测试|单测|检查'
