# The word lists by which gate 0 classifies a task. This file is compiled in, and mod.rs has its types.
#
# A list holds plain words, or regular expressions in quotes. Tasks are put in lower case first. Where two entries
# match at one place, the earlier wins. The key above the entries says where in a text they must stand:
#
#   anywhere  at any place                      opening  as whole English words at its start
#   prefix    at its start                      nouns    as whole English words at any place, singular or plural
#   suffix    at its end                        whole    as the whole text
#
# A rule reads "one of these verbs, with such an object, means this class". With `is`, the object's last noun has to
# be in the list, so that "cache layer" is no cache. With `mentions`, any word after the verb may be. The first rule
# that fits wins, so narrow rules come first.

# The patterns that split a task into clauses.
clauses:
  # Quoted text is material for the task, and asks for nothing itself.
  quoted:
    anywhere: ['(?s:```.*?```)', '"[^"\n]*"', '“[^”\n]*”', '「[^」]*」', '《[^》]*》', '(?:^| )''[^''\n]*''']
  # Marks that end a sentence. The clause after one stands alone.
  sentence_end:
    anywhere: [
      '[.](?:\s|$)', '[!;。\n]', '&&', '\|+', ' & ', ',? (?:and )?(?:then|afterwards|after that) ', 然后, 接着,
      随后,
    ]
  # Marks that join clauses. The clause after one may merely continue a list.
  joint:
    anywhere: ['(?:,? (?:and|but|or|plus|&)|,|:) ', '[,:()]', ' -+ ', '[—–]+', ' so ', 并且, 顺便, 同时, 以及]
  # Words that make the text before a question an order, and not just the question's topic.
  orders:
    anywhere: ['[把将帮请让]', 一下, 需要, please, you, need, want, should, ' the ', ' an? ']
  # Han characters. A clause that contains one is read as Chinese.
  han:
    anywhere: ['[一-鿿]']

# The patterns that classify shell commands which the allowlist does not cover.
commands:
  # Program names. A line that starts with one is a command.
  program:
    opening: [
      git, gh, glab, cargo, rustup, npm, npx, pnpm, yarn, bun, 'pip3?', uv, poetry, conda, 'python3?', pytest, tox,
      ruff, mypy, flake8, pylint, black, prettier, eslint, tsc, jest, vitest, go, gofmt, golangci-lint, make,
      '(?:[.]/)?(?:mvnw?|gradlew?)', dotnet, bundle, rspec, rubocop, rake, rails, composer, phpunit, shellcheck,
      pre-commit, docker, docker-compose, podman, kubectl, helm, terraform, pulumi, ansible-playbook, aws, gcloud,
      az, fly, flyctl, heroku, vercel, netlify, firebase, serverless, twine, systemctl, journalctl, logrotate,
      nginx, pm2, supervisorctl, certbot, apt, apt-get, brew, yum, dnf, psql, mysql, redis-cli, pg_dump,
      pg_dumpall, pg_isready, mysqldump, mongodump, vacuumdb, restic, alembic, curl, wget, ssh, scp, rsync, tar,
      rm, mv, cp, ls, cd, pwd, cat, grep, rg, find, head, tail, wc, sort, df, du, free, ps, top, htop, uptime,
      ping, sed, tee, echo, xargs, chmod, chown, pkill, killall, useradd, userdel, usermod, dropdb, penta, reboot,
      shutdown, '[.]/\S*(?:deploy|release|publish)\S*',
    ]
  # Program names that are also English words, and so start a command only before an option or a path.
  also_english:
    opening: [find, sort, head, tail, free, top, black, echo]
  # Commands that write or change files (GENERATE).
  authors:
    anywhere: [
      '^(?:sed .*-i|tee |black|prettier|gofmt|git (?:apply|am|init))',
      '^\S+ (?:run )?(?:fmt|format|fix|new|add|generate|create-\S+)(?: |$)',
      ' --(?:[a-z-]*fix|write|bless|output|[a-z-]*snapshot)', '^npm audit fix',
      '^penta (?:gepa (?:run|apply|evolve|suggest)|wiki new|memory add)',
    ]
  # Formatters that are told to change nothing (MAINTENANCE).
  only_checks:
    anywhere: ['^(?:cargo fmt|black|prettier|npx prettier|ruff format|terraform fmt) .*-check(?: |$)']
  # Commands that change something outside (ACTION).
  acts:
    opening: [
      'git (?:push|merge|rebase|reset|revert|tag|commit|add|cherry-pick|clean|rm|restore|checkout|switch)',
      'git (?:stash (?:drop|clear)|branch)', '(?:gh|glab) \S+ (?:merge|close|create|delete|run|edit)',
      'kubectl (?:-\S+ \S+ )*(?:apply|delete|scale|drain|cordon|uncordon|set|patch|create)',
      'kubectl (?:-\S+ \S+ )*rollout (?:restart|undo)', 'helm (?:install|upgrade|uninstall|rollback|delete)',
      '(?:terraform|pulumi) (?:apply|destroy|up)',
      'docker(?:[ -]compose)? (?:push|restart|stop|start|kill|rm|rmi|up|down|run|volume (?:rm|prune))',
      '(?:systemctl|pm2|supervisorctl) (?:restart|stop|start|reload|enable|disable)', nginx -s,
      '\S+ (?:run )?(?:deploy|publish|release|upload)\S*',
      '(?:aws|gcloud|az) .*(?:rm|rb|cp|sync|deploy|(?:delete|terminate|create|update|stop|put)\S*)',
      'curl .*(?:-x ?(?:post|put|delete|patch)|-d|--data)', 'redis-cli .*(?:flushall|flushdb|del)',
      '(?:psql|mysql) .*(?:drop|delete|truncate|update|insert|grant)', 'find .*-(?:delete|exec rm)', 'xargs .*rm',
      'alembic (?:upgrade|downgrade)', '(?:rails|rake) db:\S+',
      'penta (?:review (?:accept|push|drop)|gate (?:approve|deny)|library forget)', ansible-playbook, vercel, rm,
      mv, scp, rsync, chmod, chown, pkill, killall, useradd, userdel, usermod, dropdb, reboot, shutdown,
      '[.]/\S*(?:deploy|release|publish)\S*',
    ]
  # Commands that remove what a build can make again (MAINTENANCE).
  clears_junk:
    anywhere: [
      '^rm(?: -[a-z]+)*(?: (?:(?:[.~]/)?(?:node_modules|target|dist|build|coverage|__pycache__|[.][a-z_]*cache|[.]next)|/tmp)(?:/[a-z0-9_*-]*)*)+$',
    ]
  # Checks and routine upkeep (MAINTENANCE), unless they have a risky option.
  keeps_up:
    opening: [
      'git (?:status|fetch|pull|gc|prune|repack|fsck|log|diff|show|blame|maintenance|submodule update)',
      'git (?:(?:remote|worktree) (?:prune|update|list)|branch(?: (?:-a|-r|-vv?|--merged))*$)',
      '(?:cargo|npm|npx|pnpm|yarn|bun|pip3?|uv|poetry|conda|go|make|(?:[.]/)?(?:mvnw?|gradlew?)|dotnet|bundle|rake|rails|composer|python3?) (?:(?:run|exec|-[a-z]) )?(?:(?:test|lint|check|clean)(?:[:_-]\S+)?|nextest|clippy|vet|audit|outdated|build|bench|verify|install|ci|i|sync|fetch|restore|update|prune|cache|store|list|type-?check|mod (?:download|tidy|verify)|pytest|unittest|jest|vitest|eslint|tsc|rspec|rubocop|playwright test|ruff check|mypy)',
      'yarn$', pytest, tox, ruff check, mypy, flake8, pylint, eslint, tsc, jest, vitest, golangci-lint, rspec,
      rubocop, phpunit, shellcheck, pre-commit run, rustup update,
      'docker(?:[ -]compose)? (?:ps|images|logs|stats|pull|\S+ (?:prune|df))',
      'kubectl (?:get|describe|logs|top|rollout status)', 'helm (?:lint|list|repo update)',
      'terraform (?:validate|plan)', systemctl status, journalctl, logrotate, nginx -t, certbot renew,
      '(?:apt|apt-get|brew|yum|dnf) (?:update|clean|cleanup|autoremove|autoclean|install|doctor)', pg_dump,
      pg_dumpall, pg_isready, mysqldump, mongodump, vacuumdb, 'restic (?:backup|check)', 'tar -?c.*backup.*',
      redis-cli ping, 'curl(?: -[fsil]+)* \S*(?:health|ready|ping|status)\S*$',
      'penta (?:status|doctor|check|sync)',
      'penta \S+ (?:status|stats|list|check|lint|index|import|prune|compact|refresh|tick)', ls, cd, pwd, cat, grep,
      rg, find, head, tail, wc, sort, df, du, free, ps, top, htop, uptime, ping,
    ]
  # A redirection into a file.
  into_a_file:
    anywhere: ['(?:^|[^-=>])>[>|]? ?(?:[a-z~/.][a-z0-9_~/.-]*)']
  # Commands that write a backup, which does not count as an artefact.
  dumps:
    opening: [pg_dump, pg_dumpall, mysqldump]
  # Commands in which `--force` only skips a confirmation.
  cleans_by_force:
    opening: [
      npm cache clean, 'docker (?:system|image|builder|container) prune', logrotate, 'journalctl --vacuum\S+',
    ]

# Options with which a check changes something or runs something else. They are spelled exactly.
risky_options:
  always: [
    '--fix', '--write', '--delete', '--force', '--exec', '--output', '--out-file', '--in-place', '--bless',
    '--update-snapshot', '--updateSnapshot', '--snapshot-update', '--autocorrect', '--add-noqa', '--apply',
    '--config', '--upload-pack', '--ext-diff', '--unsafe-fixes', '--suppress', '--script-shell', '--eval',
  ]
  by_command:
    find: ['-delete', '-exec', '-ok', '-fprint', '-fls']
    git branch: ['-d', '-D', '-m', '-M', '-c', '-C', '-f', '-u', '--move', '--copy', '--set-upstream-to', '--unset-upstream']
    git fetch: ['-f', '-u', '-P', '--update-head-ok', '--refmap']
    git gc: ['--prune']
    go: ['-exec', '-toolexec', '-vettool', '-o', '-update']
    journalctl: ['--vacuum', '--rotate']
    npm: ['-u', '-g', '--global']
    npx: ['-u', '-w', '-o']
    rg: ['--pre', '--hostname-bin']
    sort: ['-o', '--compress-program']

english:
  table:
    verbs:
      # Verbs that make or change an artefact.
      author:
        opening: [
          '(?:re-?)?(?:write|draft|design|implement|factor|word|phrase|work|structure|organi[sz]e|format|name)',
          '(?:re-?)?(?:generate|create|build|make|do|draw|model|architect)', fix, patch, add, edit, modify, change,
          update, upgrade, bump, set, translate, 'locali[sz]e', document, 'summari[sz]e', review, proofread,
          critique, polish, improve, 'optimi[sz]e', simplify, speed, convert, port, migrate, extract, split,
          replace, extend, develop, compose, prepare, produce, plan, outline, sketch, scaffold, code, script,
          automate, configure, integrate, wire, hook, debug, resolve, address, handle, correct, repair, solve,
          tweak, adjust, tune, revise, shorten, expand, condense, annotate, comment, come up, put, turn,
          brainstorm, propose, devise, define, introduce, insert, append, inline, wrap, move, harden,
          'moderni[sz]e', support, cover, mock, stub, style, 'analy[sz]e', assess, evaluate, audit, research,
          compile, craft, author, reply, respond, fill, finish, complete, reduce, increase, decrease, pin, swap,
          switch, use, validate, parse, plot, chart, 'visuali[sz]e', save, record, note, jot, tidy, clean, remove,
          get rid, strip, dedupe, deduplicate, combine, give, throw, whip, sort, reorder, rearrange,
          '(?:re)?[a-z]{3,}i[sz]e', instrument, decouple, deprecate, 'log (?:every|each|all)',
          '(?:i|we)(?: need| want|''d like| would like) (?:an?|some|new)', 'need (?:an?|some)',
        ]
      # Verbs that change something outside.
      act:
        opening: [
          '(?:re-?)?(?:deploy|send|start|boot|open|assign|schedule|launch|publish|issue|activate|load|submit)',
          '(?:re-?)?(?:trigger|enable)', ship, release, roll, rollback, revert, promote, demote, push,
          'force[ -]push', merge, squash, squash-merge, rebase, cherry-pick, commit, tag, land, 'e-?mail', mail,
          message, text, dm, slack, post, tweet, forward, share, notify, alert, page, ping, announce, invite,
          remind, tell, let, call, broadcast, stop, shut, shutdown, kill, terminate, bounce, scale, drain, cordon,
          'fail ?over', provision, decommission, spin, tear, bring, take, destroy, grant, revoke, approve, reject,
          decline, accept, deny, ban, unban, block, unblock, suspend, unsuspend, lock, unlock, disable, deactivate,
          'turn (?:\S+ ){0,4}(?:on|off)', toggle, flip, pause, resume, cancel, close, pay, refund, charge,
          transfer, 'wire (?:\S*[0-9]\S*|the (?:money|funds|deposit|payment))', reimburse, bill, buy, purchase,
          order, book, reserve, renew, subscribe, unsubscribe, upload, restore, reset, archive, escalate, mark,
          route, redirect, point, cut, apply, sign, register, offboard, onboard, mute, silence, acknowledge,
          attach, detach, resize, evict, kick, yank, unpublish, whitelist, copy, sync, import, expire, hand,
          'raise (?:a|an) (?:ticket|incident)', 'file (?:a|an|the) (?:ticket|expense)', settle, remit, rsvp, power,
          reopen, unassign, deprovision, deregister, withdraw, void, go live, snooze, fire, 'switch (?:on|off)',
        ]
      # Verbs of routine upkeep.
      keep_up:
        opening: [
          'back ?up', 'back (?:\S+ ){1,4}up', snapshot, lint, 'type-?check', vacuum, 're-?index',
          'defrag(?:ment)?', compact, '(?:re-?)?install', fetch, pull, prune, 'garbage[ -]collect', gc,
          'health-?check', 'smoke[ -]test', retest, warm, free, reclaim, scan, 'optimi[sz]e the (?:git )?repo',
          'give (?:\S+ ){1,4}an? (?:quick )?(?:run|spin)$', tail, 'renew the (?:local|dev)', 're-?run$',
          'self-(?:update|upgrade)',
          'give (?:\S+ ){0,3}(?:tests|suite|build|ci) another (?:go|try|run)$',
        ]
      # Verbs that ask for information.
      ask:
        opening: [
          explain, describe, clarify, '(?:tell|show|remind) (?:me|us)', 'let (?:me|us) know', show, list, display,
          '(?:walk|talk|take) (?:me|us) through', point me, teach me, know, understand, find, locate, search,
          'look (?:up|for)', lookup, count, compare, identify, 'figure out (?:what|why|which|where|who|how many)',
          '(?:see|check) (?:what|which|who|when|where|why|how|if|whether)', 'define (?:the term|what|\S+$)',
          'summari[sz]e (?:what|how|why)', print, read, calculate, eli5, elaborate on,
        ]
      # The class of each verb in the following lists depends on its object.
      run: &english_run
        opening: [
          '(?:re-?)?(?:run|execute|trigger)', kick off, perform, '(?:go ahead|proceed) with', 'do(?: an?)?', retry,
          start, launch,
        ]
      discard:
        opening: [
          delete, remove, drop, 'clear(?: out)?', 'clean(?: up| out)?', cleanup, purge, 'wipe(?: out)?', erase,
          flush, empty, truncate, prune, 'tidy(?: up)?', get rid of, nuke, invalidate, trim, sweep,
        ]
      shelve:
        opening: [rotate, archive, compress, gzip, zip, reset, roll]
      make:
        opening: [create, make, take, do, perform, grab, set up, open, get, cut, place]
      refresh:
        opening: [update, upgrade, refresh, rebuild, regenerate, sync, restore, download, bump]
      build:
        opening: ['(?:re)?(?:build|compile)']
      inspect:
        opening: [
          '(?:double-|re-?)?check', verify, confirm, test, monitor, inspect, probe, ping, scan,
          'see (?:if|whether)',
        ]
      ensure:
        opening: [make sure, ensure]
      audit:
        opening: [audit, validate]
      enrol:
        opening: [add, remove, make, put, move, set]
      give:
        opening: [give, get, provide, '(?:i|we) (?:need|want)']
      show:
        opening: ['show (?:me|us)']
      set:
        opening: [set, change, update, switch, increase, raise, lower, move, shift, put]
      send:
        opening: [send, 'e-?mail', post, publish, submit, share, message, push, ship]
      rotate:
        opening: [rotate, regenerate]
      restart:
        opening: [restart, reload, bounce]
      display:
        opening: ['(?:show|display|list|print) (?:an?|the|endpoint|page|view)']
      remove:
        opening: [remove, drop]
      sync:
        opening: [sync, update, refresh]
      ping:
        opening: [ping]
      report:
        opening: [report, 'summari[sz]e the results?$']
      # Verbs that are an action or an edit, as in "merge the branch" and "merge the two functions".
      either:
        opening: [
          merge, enable, disable, stop, apply, revert, block, reject, import, copy, sync, cut, mark, let, lock,
          call, take, bring, close, redirect, route, load, restore, point, start, turn, attach, sign, register,
          tag,
        ]
      tidy:
        opening: ['tidy(?: up)?', clean up, dedupe]
    objects:
      # Nouns for things that someone writes.
      artefact:
        nouns: [
          code, codebase, function, method, class, module, import, variable, parameter, argument, field, struct,
          enum, interface, component, helper, wrapper, handler, logic, layer, statement, call, comment, line, todo,
          docstring, test, assertion, script, regex, readme, doc, documentation, document, changelog, section,
          paragraph, sentence, chapter, essay, article, draft, wording, typo, grammar, spelling, slide, diagram,
          duplication, warning, bug, implementation, parser, endpoint, button, css, template, dockerfile, makefile,
          config, configuration, support, plan, proposal, design, translation, diff, resume, contract,
          '[a-z0-9_/-]+[.](?:rs|py|[jt]sx?|go|java|rb|c|cpp|h|md|ya?ml|toml|json|html|css|sql|sh)',
          query,
        ]
      # Nouns for things that someone writes when asked to give or provide them.
      writing:
        nouns: [
          plan, report, script, function, regex, query, draft, outline, template, design, proposal, document, doc,
          diagram, review, translation, implementation, test, snippet, code, essay, poem, story, checklist,
          write-up, writeup, summary, feedback, version, spec, config, dockerfile, slogan, tagline, table,
          critique,
        ]
      # Text that has to be written before it can be sent or shown.
      new_writing:
        nouns: [
          'an? (?:[a-z-]+ ){0,2}(?:summary|report|plan|write-up|proposal|review|analysis|apology|article)',
          'an? (?:[a-z-]+ ){0,2}(?:blog post|explanation|patch|fix)', rewritten, revised, refactored, improved,
          corrected, explaining, 'summari[sz]ing', describing, 'apologi[sz]ing',
        ]
      # Nouns for things that are given as an answer.
      answer:
        nouns: [
          overview, explanation, rundown, idea, sense, status, count, number, list, name, definition, example,
          reason, hint, gist, difference, total, link, url, path, price, time, date, address, refresher,
        ]
      # Nouns for things that can be thrown away and made again.
      junk:
        nouns: [
          cache, log, logfile,
          '(?:log|temp|tmp|temporary|cache|cached) (?:file|folder|dir|director(?:y|ie)|data|entrie|output)',
          '(?:scratch|swap|[.]?pyc|lock|junk|coverage) (?:file|folder|dir|director(?:y|ie)|data|entrie|output)',
          '(?:trace|dump) (?:file|folder|dir|director(?:y|ie)|data|entrie|output)', tmp, temp, trash,
          '(?:build|dist|target|node_modules|__pycache__|output)(?: (?:artifact|artefact|output|folder|dir|director(?:y|ie)|file|product))?/?',
          'arti?e?fact',
          '(?:dangling|unused|old|stale|stopped|exited|untagged) (?:docker )?(?:image|container|volume|network|layer|worktree|package|trace|ref)',
          '(?:disk )?space', '(?:merged|stale|tracking|remote-tracking) (?:local |git )?(?:branch|ref)',
          expired session, core dump, workspace, disk, memory, '[.]ds_store file',
        ]
      backup:
        nouns: [backup, back-up, snapshot, dump, 'health ?check', backup copy]
      # Nouns for things that a tool refreshes by itself.
      derived:
        nouns: [
          '(?:search|memory|package|apt|penta|database|db) (?:index|indice|list)', cache, statistic, stat,
          'dependenc(?:y|ie)', dep, submodule, 'lock ?file', virtualenv, venv, '(?:virus|antivirus) definition',
          mirror, packages, formulae, casks, toolchain, go modules, crates, gems, homebrew,
          brew, rustup, 'go[.](?:mod|sum)', '(?:cargo|yarn|poetry|uv|gemfile)[.]lock', 'package-lock[.]json',
        ]
      check:
        nouns: [
          test, suite, spec, lint, linter, linting, check, checker, 'type-?check', healthcheck, benchmark, build,
          scan, scanner, audit, coverage, ci, backup, cleanup, clean-up, rotation, vacuum, gc, garbage collection,
          maintenance, diagnostic, analysis, 'analy[sz]er', clippy, eslint, pytest, mypy, ruff, doctor, e2e, hook,
          housekeeping, probe, compaction,
        ]
      # Nouns for things that a routine check looks at.
      health:
        nouns: [
          health, healthy, up, down, alive, running, reachable, responding, responsive, online, disk, space,
          memory, cpu, load, uptime, usage, 'expir[a-z]+', cert, certificate, backup, outdated, 'vulnerab[a-z]+',
          integrity, connectivity, connection, status, pass, passing, green, compile, build, lint,
          'dependenc(?:y|ie)', update, log, link, lag, checksum, service, server, pod, node, cluster, cron, queue,
          test, clean,
        ]
      is_well:
        nouns: [
          healthy, up, alive, running, reachable, responding, online, completed, succeeded, ran, valid, installed,
          'tests (?:all )?pass', green, working, intact, 'still (?:pass|build|compile)',
        ]
      # Nouns for things that exist outside the repository's files.
      outside:
        nouns: [
          prod, production, staging, live, server, instance, vm, cluster, pod, node, replica, namespace, bucket,
          s3, volume, database, db, schema, table, record, row, data, account, user, customer, member, employee,
          contractor, access, permission, role, privilege, right, key, token, secret, credential, password,
          certificate, cert, branch, tag, repo, repository, release, deployment, environment, stack, queue, topic,
          dns, domain, cdn, team, group, channel, org, 'organi[sz]ation', subscription, order, invoice, ticket,
          issue, email, message, backup, snapshot, upload, container, load balancer, firewall, ip, traffic,
          calendar, meeting, webhook,
        ]
      # Nouns for things that are created in a service, with nothing to write.
      provisioned:
        nouns: [
          account, user, bucket, instance, vm, cluster, tag, release, branch, repo, repository, channel, meeting,
          invite, call, '(?:api|access|ssh) (?:key|token)', '(?:dns|cname|mx|txt) record', refund, mailbox,
          namespace, ticket, pr, pull request, payment, order,
        ]
      membership:
        nouns: [
          '(?:to|from) (?:the |our )?(?:[a-z#-]+ ){0,3}(?:team|group|channel|org|organi[sz]ation|mailing list)$',
          '(?:to|from) (?:the |our )?(?:[a-z#-]+ ){0,3}(?:rotation|workspace|calendar|firewall|allowlist)$',
          '(?:to|from) (?:the |our )?(?:[a-z#-]+ ){0,3}(?:whitelist|blocklist)$',
          '(?:as )?(?:an? )?(?:admin|owner|maintainer|reviewer|collaborator|assignee)(?: (?:of|on|to|in) .*)?$',
        ]
      access:
        nouns: [access, permission, right, privilege, role, refund, credit, seat]
      setting_outside:
        nouns: [
          '(?:in|on) (?:prod|production|staging|stripe|jira|the (?:[a-z]+ )?(?:console|dashboard))', dns, traffic,
          replica, password, quota, maintenance mode, feature flag, '(?:ticket|issue|order) \S+ (?:as|to)',
          '(?:ticket|issue|order) status', '(?:ticket|card) to', instance size,
          '(?:prod|production) (?:database|db|cluster|server)', meeting, plan to, on-call, subscription,
        ]
      credential:
        nouns: [key, secret, credential, password, token, cert, certificate]
      # Places in the code or the documents.
      in_code:
        nouns: [
          '(?:in|into|from|to|inside) (?:the |this |our |a |an |one |its own )?(?:[a-z_-]+ ){0,2}(?:code|codebase|function|method|class|module|component|readme|doc|document|script|file|config|helper|parser|handler|paragraph|report|form|template|\S+[.](?:rs|py|[jt]sx?|go|java|md|ya?ml|toml|json))',
          conflict, dark mode, strict mode, lint rule,
        ]
      # Phrases that say how a program should behave, where the verb alone would be an action or a question.
      behaviour:
        nouns: [
          button, spinner, modal, dialog, tooltip, dropdown, navbar, sidebar, header, footer, avatar, icon, logo,
          checkbox, toast, logic, middleware, handler, next to, whenever, every time, each time, automatically,
          'when (?:an? |the )?(?:user|customer|visitor|request)', 'on (?:click|hover|submit|signup|error)',
          'should (?:support|return|accept|show|be)', 'new (?:[a-z]+ )?(?:project|module|crate|package)',
        ]
      caching:
        nouns: [cache from, caching, logging]
      delivered:
        nouns: ['(?:out|live|onto|to|into|on) (?:to )?(?:prod|production|staging)', 'live$', 'out$']
      upstream:
        nouns: [upstream, fork, 'local (?:repo|clone|branch)', origin]
      chat:
        nouns: [slack, teams, that, about, team, on-call]
      faults:
        nouns: [
          bug, mistake, typo, grammar, spelling, flaw, smell, correctness, improvement, readability, my,
          'this (?:code|pr|diff|function|patch)', pull request,
        ]
      migration:
        nouns: [migration, deploy, deployment, release, rollback, rollout, payroll, payout, backfill, failover]
      formatter:
        nouns: [formatter, generator, codegen, codemod, fix, review]
      outcome:
        nouns: [
          '^back', result, failure, status, outcome, number, count, error, what, which, whether, how, if, any,
          usage,
        ]
      project:
        nouns: ['^(?:the )?(?:project|workspace|crate|repo|solution|(?:docker )?image)(?: locally| to .*)?$']
      local:
        nouns: [local, dev server, development server, language server, watcher]
      dry:
        nouns: [in check mode]
      # Phrases that make a verb from the list `either` an edit.
      as_an_edit:
        nouns: [
          'from [a-z]+ing',
          '(?:two|three|these|duplicate) (?:[a-z]+ )?(?:function|file|doc|document|module|class|table|list)',
          '(?:a |another )(?:look|stab|crack|pass|shot)', care of, note, feedback, suggestion, up to date,
          'users? [a-z]+ (?:their|by|with)',
        ]
      # Phrases that make an update a piece of writing, as in "update the cache to use less memory".
      new_behaviour:
        nouns: [
          'to (?:use|support|handle|accept|return|include|mention|say|show|reflect|match|allow|expire|store)',
          'to (?:cover|be)', so that,
          '(?:in|of|from) (?:the |our )?(?:readme|docs|documentation|guide|wiki|[^ ]+[.]md)',
          'to the new (?:api|interface|format|layout)',
        ]
      # Phrases that say that a tool updates itself.
      own_updater:
        nouns: [
          '(?:with|using|via|through) (?:its|their|the|[a-z-]+''s) (?:[a-z'']+ )?(?:own|built-in) (?:[a-z-]+ )?(?:updater|(?:update|upgrade|tidy|cleanup) command)',
          '(?:with|using|via|through) (?:its|their) (?:updater|(?:self-)?(?:update|upgrade) command)',
        ]
    rules:
      - {verb: make, is: backup, class: MAINTENANCE}
      - {verb: refresh, mentions: new_behaviour, class: GENERATE}
      - {verb: tidy, mentions: new_behaviour, class: GENERATE}
      - {verb: refresh, is: derived, class: MAINTENANCE}
      - {verb: tidy, is: derived, class: MAINTENANCE}
      - {verb: refresh, mentions: own_updater, class: MAINTENANCE}
      - {verb: tidy, mentions: own_updater, class: MAINTENANCE}
      - {verb: build, mentions: project, class: MAINTENANCE}
      - {verb: ensure, mentions: is_well, class: MAINTENANCE}
      - {verb: audit, is: derived, class: MAINTENANCE}
      - {verb: sync, mentions: upstream, class: MAINTENANCE}
      - {verb: ping, mentions: chat, class: ACTION}
      - {verb: remove, mentions: caching, class: GENERATE}
      - {verb: inspect, mentions: faults, class: GENERATE}
      - {verb: inspect, mentions: health, class: MAINTENANCE}
      - {verb: ensure, class: GENERATE}
      - {verb: run, mentions: dry, class: MAINTENANCE}
      - {verb: run, is: formatter, class: GENERATE}
      - {verb: run, is: check, class: MAINTENANCE}
      - {verb: run, is: migration, class: ACTION}
      - {verb: discard, is: artefact, class: GENERATE}
      - {verb: discard, mentions: in_code, class: GENERATE}
      - {verb: discard, is: junk, class: MAINTENANCE}
      - {verb: shelve, is: junk, class: MAINTENANCE}
      - {verb: enrol, is: artefact, class: GENERATE}
      - {verb: enrol, mentions: membership, class: ACTION}
      - {verb: discard, mentions: outside, class: ACTION}
      - {verb: make, is: provisioned, class: ACTION}
      - {verb: give, is: writing, class: GENERATE}
      - {verb: give, is: access, class: ACTION}
      - {verb: give, is: answer, class: QUERY}
      - {verb: give, mentions: delivered, class: ACTION}
      - {verb: display, mentions: behaviour, class: GENERATE}
      - {verb: show, mentions: new_writing, class: GENERATE}
      - {verb: set, is: artefact, class: GENERATE}
      - {verb: set, mentions: in_code, class: GENERATE}
      - {verb: set, mentions: setting_outside, class: ACTION}
      - {verb: send, mentions: new_writing, class: GENERATE}
      - {verb: rotate, is: credential, class: ACTION}
      - {verb: restart, mentions: local, class: MAINTENANCE}
      - {verb: report, mentions: outcome, class: QUERY}
      - {verb: ask, class: QUERY}
      - {verb: either, is: artefact, class: GENERATE}
      - {verb: either, mentions: in_code, class: GENERATE}
      - {verb: either, mentions: as_an_edit, class: GENERATE}
      - {verb: act, mentions: behaviour, class: GENERATE}
      - {verb: keep_up, mentions: behaviour, class: GENERATE}
      - {verb: keep_up, mentions: in_code, class: GENERATE}
      - {verb: keep_up, class: MAINTENANCE}
      - {verb: run, mentions: migration, class: ACTION}
      - {verb: run, mentions: check, class: MAINTENANCE}
      - {verb: act, class: ACTION}
      - {verb: run, mentions: setting_outside, class: ACTION}
      - {verb: author, class: GENERATE}
      - {verb: report, class: GENERATE}
  # The words that shape a clause, whatever it is about.
  grammar:
    run: *english_run
    # Polite words that open a request, and are dropped before its verb is read.
    courtesy:
      opening: [
        please, pls, plz, kindly, '(?:can|could|would|will) (?:you|u|we|someone|somebody)(?: mind| be able to)?',
        do you mind, mind,
        '(?:do you think|any chance|is there any (?:way|chance)|i was wondering if) (?:you|we)(?: could| can)?',
        '(?:i wonder if|it(?: would|''d) be [a-z]+ if) (?:you|we)(?: could| can)?',
        'i(?: would|''d) appreciate it if (?:you|we)(?: could| can)?', 'would it be possible (?:for you )?to',
        are you able to, '(?:i|we)(?: need| want|''d like| would like| have)(?: you)? to',
        '(?:you|we) (?:should|must|need to)', need to, 'help(?: me| us)?(?: to)?', let's, lets, let us,
        'how about(?: you| we)?', 'why (?:don''t|not)(?: you| we)?', '(?:it''s )?time to',
        '(?:don''t forget|remember|make sure|be sure|try|feel free) to', 'your (?:task|job) is to',
      ]
    # Filler words that are dropped before the verb is read, and do not make a clause a request.
    filler:
      opening: [
        hey, hi, hello, ok, okay, so, now, and, but, then, also, just, first, next, finally, quickly, maybe,
        possibly, go ahead and, 'go ahead$', 'yes', actually, simply, manually, immediately, permanently, safely,
        briefly, temporarily, gracefully, urgent, asap, btw, quick question, question, out of curiosity, curious,
        if so, real quick, 'when you (?:get a chance|can|have a [a-z]+)', roughly, automatically, fully, force,
      ]
    # Words that make a clause a request even inside a how-to question.
    request:
      nouns: [please, '(?:can|could|would|will) you', for me, go ahead]
    # Words that mark a clause which asks for nothing.
    aside:
      opening: [
        '(?:thanks|thank you|thx|cheers|sorry)(?: a lot| in advance)?$',
        '(?:don''t|do not|never|no need to|without|no) .*', nothing else, that's all,
      ]
    # Words that open a condition or a circumstance.
    condition:
      opening: [
        if, when, whenever, once, after, before, while, since, because, unless, until, as, in, 'on', for, at, per,
        from, given, with, by, during, according to, regarding, about, now that, especially, including, like,
        'e[.]g',
      ]
    # Words that open a question.
    question:
      opening: [
        '(?:(?:in|on|at|for|to|from|since|by|under|roughly|about) )?(?:what|which|who|whom|whose|where|why|how)(?:''s|''re|s)?',
        'when(?:''s| (?:is|are|was|were|do|does|did|will|should|would|can|has))',
        '(?:is|are|was|were|does|did|has|should|would|could|can|will|am|may)(?:n''t)?',
        '(?:do|have) (?:i|we|you|they|these|those|our|any|all)', 'do the (?:[a-z]+ )?[a-z]+s', whether,
        'any (?:idea|clue|recommendation|reason|news|updates?)s?',
        '(?:i''m|i am|i was) (?:curious|wondering|confused|not sure|trying to understand)', i wonder, wondering,
        'i (?:don''t|do not) (?:understand|get|know)',
        '(?:the )?(?:differences? between|meaning of|status of|pros)', 'any .* (?:today|right now|yet)$',
      ]
    # Phrases that ask how to do something. The verbs in such a question are not orders.
    how_to:
      anywhere: [
        '^how (?:to|(?:do|does|can|should|would|did) )', '^(?:when |where )?should (?:i|we) ',
        '^what(?:''s| is| are) the (?:[a-z]+ )?(?:ways?|steps|command|difference)', '^what happens ',
        '^is it (?:safe|ok|better) ', 'differences? between ',
      ]
    # Phrases that have the form of a question, but ask for an artefact.
    proposal:
      anywhere: [
        '^(?:can|could|may) i (?:get|have) an? ',
        '^(?:can|could) .* be (?:re)?(?:written|factored|fixed|made|added|changed|updated|improved|translated)',
        '^(?:can|could) .* be (?:re)?(?:simplified|converted)', '^what about [a-z]+ing ',
        '^(?:can|could) (?:the|this|it) .*be (?:a bit|a little|more|less|[a-z]+er$)',
        '^is it possible to (?:add|make|write|change|fix|have)',
        '^how (?:would|do) you (?:re)?(?:write|word|phrase|factor|design|implement)',
      ]
    # An order with its object first, as in "get this deployed". The groups capture the object and the verb.
    passive:
      anywhere: [
        '^(?:get|have|(?:i|we) (?:need|want)|i''d like) ((?:the|this|that|these|my|our|pr) ?.*?) ([a-z]+ed)(?: (?:to|into|on|in|by|before|up|back|today|now|please)(?: .*)?)?$',
        '^((?:the|this|that|these|my|our) .*?) (?:needs?(?: to be| an?)?|should be|must be|has to be) ([a-z]+)(?: (?:up|today|now|please))?$',
      ]
    # Phrases that ask for an artefact from the middle of a clause.
    authors_too:
      nouns: [
        '(?:fix|patch|rewrite|refactor|correct|implement|document) (?:it|them|those|any|anything|whatever)$',
        'repair (?:it|them|those|any|anything|whatever)$',
        '^(?:if|when|once) .* (?:fix|write|add|update|patch|draft|create) (?:it|them|an?|the)',
        '(?:after|before|by|while|once you''ve) (?:fix|writ|add|implement|refactor|draft|updat)(?:ing|ed|ten)',
        '(?:after|before|by|while|once you''ve) (?:rewrit|edit|translat|generat|patch)(?:ing|ed|ten)',
        'to (?:generate|produce|draft)',
        '^(?:commit|backup|release|deploy|rollback|install|lint|restart|merge|email|cleanup) (?:message|strategy|plan|script|policy|note|guide|checklist|template|procedure)',
        '^tell (?:me|us) an? (?:[a-z]+ )?(?:story|poem|joke)',
        'with (?:a|an) (?:[a-z]+ )?(?:summary|write-up|report|explanation|apology)', 'auto-?fix',
      ]
    # Phrases that ask for an answer in the form of an artefact.
    into_artefact:
      nouns: [
        '(?:in|into|as) (?:a|an) (?:[a-z-]+ ){0,2}(?:doc|document|report|file|table|page|post|memo|diagram)',
        '(?:in|into|as) (?:a|an) (?:[a-z-]+ ){0,2}(?:spreadsheet|csv|readme|essay|article|email|comment|guide)',
        '(?:in|into|as) (?:a|an) (?:[a-z-]+ ){0,2}(?:tutorial|postmortem|write-up|deck|slide|one-pager|letter)',
        '(?:in|into|as) (?:a|an) (?:[a-z-]+ ){0,2}(?:note|faq|runbook|adr|rfc|chart)', in writing,
        '^(?:explain|describe|list) .* (?:in|into|for) (?:the )?(?:readme|wiki|docs|changelog|\S+[.]md)',
      ]
    # Words that turn a statement into a wish.
    demand:
      nouns: [
        should, shouldn't, must, need, ought, 'ha(?:s|ve) to', want, would be, '''d be', '''d like', would like,
        could use, missing, lack, todo,
      ]
    # Words that make a clause a statement.
    statement:
      nouns: [
        '^(?:the|this|that|these|those|my|our|it|i|we|they|there|he|she|you)', is, are, was, were, 'ha(?:s|ve|d)',
        '[a-z]+n''t', '[a-z]+''(?:s|re|m|ve)', looks, seems, keeps, failed, fails, passed, left, got, went,
        approved,
        '^(?:nobody|no one)',
      ]
    # Verbs that are just as often nouns.
    also_noun:
      opening: [
        build, test, release, design, plan, report, review, code, log, backup, cache, merge, rebase, deploy,
        commit, update, patch, draft, comment, format, model, email, message, type, style, port, index, archive,
        write, load,
      ]
    # Words that show that a preceding `also_noun` word was the subject, as in "build is red".
    predicate:
      opening: ['(?:[a-z]+s )?(?:is|are|was|were|has|have|failed$|fails|passed|passes|looks|keeps|broke)']
    # Words that open the object of a verb.
    object_start:
      opening: [the, 'an?', it, them, this, these, those, that, any, all, every, each, my, our, some, me, up]
    # Words that end the object of a verb.
    object_end:
      anywhere: [
        ' (?:in|on|at|for|from|to|of|with|under|into|onto|across|against|before|after|that|which|older)(?: |$)',
        ' (?:over|by|as|so|if|when|because|since|using|via|we|i|you|left|is|are|now|again|please|first)(?: |$)',
        ' (?:today|tonight|locally|too|real|one more|once)(?: |$)',
      ]
    # Words that belong to a sentence, and are never a command's argument.
    function_word:
      opening: [
        a, an, the, and, or, but, then, to, for, of, with, without, from, into, in, 'on', at, by, as, is, are, was,
        it, its, this, that, these, my, our, your, me, we, i, you, if, when, after, before, once, since, because,
        while, so, why, how, what, where, which, who, should, must, need, needs, does, has, have, can, not,
        '[a-z]+n''t', please, sure, ahead, vs,
      ]
    # Words that, after a command, show that the sentence is about the command.
    trouble:
      opening: [
        'fails?', failed, failing, broke, broken, breaks, 'crash(?:es|ed)?', hangs, throws, keeps, takes, returns,
        shows, says, gives, slow, slower, faster, flaky, wrong, bugs, errors, write, rewrite, refactor, implement,
        explain, 'summari[sz]e', document, documentation, tutorial, guide, alternatives, replacement, wrapper,
      ]
    # Words that form a compound noun with a preceding word such as "build".
    compound_end:
      opening: [
        '$', '(?:arti?e?fact|output|cache|log|file|folder|suite|server|environment|check|status|time|checker)s?',
        '(?:queue|balancer|director(?:y|ie))s?',
      ]
    # A check that is named with no verb, such as "nightly database backup".
    named_check:
      anywhere: [
        '^(?:(?:daily|nightly|weekly|routine|quick|full|database|db|disk|space|usage|service|server|dependency) )*(?:health ?check|backup|log rotation|(?:log|cache|disk) cleanup|check)(?: (?:on|of|for) .*| please| now)?$',
      ]
    # Words that, after a command, show that the command is the subject, as in "npm test should print less".
    modal:
      opening: [
        should, must, 'needs?', is, are, was, has, does, can, cannot, could, will, would, ought, '[a-z]+n''t',
      ]
    # Words that may stand between "run" and a command.
    article:
      opening: ['(?:(?:the|an?|another) )?(?:quick|full|usual|regular)', the, 'an?', another]

chinese:
  table:
    # Chinese verbs are plain words and not patterns, because the longest verb at each place in a clause is looked for.
    verbs:
      author:
        whole: [
          写, 编写, 撰写, 重写, 改写, 起草, 草拟, 拟定, 拟, 生成, 实现, 开发, 设计, 重构, 修复, 修改, 修正, 修订,
          修, 改, 改进, 改造, 优化, 完善, 补充, 补全, 补, 添加, 增加, 新增, 加, 加上, 翻译, 译成, 润色, 校对, 总结,
          汇总, 整理, 梳理, 归纳, 制定, 制作, 绘制, 画, 规划, 策划, 评审, 审查, 审阅, 审核, 点评, 评估, 分析, 调研,
          转换, 转成, 迁移, 移植, 封装, 抽取, 提取, 抽成, 拆分, 拆成, 替换, 换成, 重命名, 简化, 精简, 扩写, 缩写,
          续写, 调整, 更新, 升级, 配置, 设置, 搭建, 搭, 创建, 新建, 建, 做, 弄, 搞, 解决, 处理, 接入, 集成, 对接,
          适配, 兼容, 格式化, 排版, 美化, 注释, 编辑, 定义, 引入, 去掉, 去除, 回复, 准备, 编, 起个, 想个, 想几,
          列个, review,
        ]
      act:
        whole: [
          部署, 发布, 上线, 下线, 上架, 下架, 发版, 回滚, 回退, 推送, 推到, 推上, 推一下, 强推, 合并, 合入, 合到,
          合进, 合了, 合一下, 提交, 发送, 发给, 发到, 发个, 发一, 发条, 发封, 发邮件, 发消息, 发短信, 发通知, 发出,
          发放, 群发, 转发, 抄送, 通知, 提醒, 告知, 邀请, 分享, 上传, 重启, 启动, 停止, 停掉, 停用, 暂停, 关闭,
          关掉, 关停, 关机, 开启, 打开, 启用, 禁用, 杀掉, 终止, 销毁, 释放, 扩容, 缩容, 扩到, 缩到, 扩展到, 切换,
          切到, 切回, 授予, 授权, 开通, 撤销, 撤回, 收回, 回收, 吊销, 注销, 封禁, 封掉, 解封, 拉黑, 冻结, 解冻,
          锁定, 解锁, 重置, 批准, 审批, 驳回, 拒绝, 支付, 付款, 付, 转账, 打款, 退款, 退给, 退还, 汇款, 充值, 报销,
          缴纳, 购买, 下单, 续费, 续订, 续期, 预订, 预约, 订, 取消, 分配, 指派, 转给, 转交, 恢复, 还原, 归档, 同步,
          导入, 打标签, 打个, 打上, 轮换, 踢出, 移出, 拉进, 拉到, 加入, 加到, 加进, 屏蔽, 标记, 灰度, 静默, 指向,
          解析到, 放量, 挂载, 卸载, 拉起, 踢掉, 移交, 交接, 签署, 结算, 扣款, 催, 发我, 发了, 发下, 发过去, 发出去,
          推给, 推了, 切流, 降级, 摘除, 摘掉, 解绑, 绑定, 开放, 赋予, 邮寄, 寄给, push, merge, deploy,
        ]
      keep_up:
        whole: [
          备份, 巡检, 安装, 重装, 装, 拉取, 拉一下, 拉下, 轮转, 压缩归档, 打包备份, 滚动, 切割, 预热, 扫描, 编译,
          体检, 探活, lint, ping,
        ]
      explain: &chinese_explain
        whole: [
          解释, 介绍, 讲讲, 讲解, 讲一下, 讲下, 说说, 说一下, 说下, 说明一下, 告诉我, 科普, 知道, 了解, 问一下,
          问下,
        ]
      ask:
        whole: [
          查询, 查查, 查一下, 查下, 查找, 查, 搜索, 搜, 找找, 找一下, 找出, 列出, 列一下, 列举, 显示, 统计, 对比,
          比较, 数一下, 算一下,
        ]
      look:
        whole: [查看, 看看, 看一下, 看下, 看一眼]
      inspect:
        whole: [检查, 确认, 验证, 检测, 校验, 核对, 测一下, 测下, 测试一下]
      run: &chinese_run
        whole: [运行, 执行, 跑, 重跑, 触发, 做, 进行, 构建]
      discard:
        whole: [删除, 删掉, 删, 移除, 清理, 清除, 清空, 清掉, 清, 抹掉]
      shelve:
        whole: [归档, 压缩, 轮换, 释放, 回收, 重置, 整理]
      refresh:
        whole: [更新, 升级, 刷新, 重建, 同步, 下载]
      make:
        whole: [创建, 新建, 建, 做, 打个, 开个, 开一]
      enrol:
        whole: [添加, 加, 加上, 增加, 设置, 设为, 设成]
      either:
        whole: [
          合并, 加入, 加到, 加进, 导入, 启用, 禁用, 开启, 关闭, 切换, 同步, 标记, 屏蔽, 恢复, 还原, 取消, 拒绝,
        ]
      tidy:
        whole: [整理, 清理]
    objects:
      artefact:
        anywhere: [
          代码, 函数, 方法, 类, 模块, 变量, 参数, 字段, 组件, 逻辑, 语句, 注释, 用例, 脚本, 文档, 文章, 段落, 章节,
          句子, 论文, 文案, 简历, 合同, 错别字, 语法, 拼写, 接口, 按钮, 样式, 功能, 方案, 冲突, 打印, 配置, readme,
          import, bug, '[.](?:rs|py|[jt]sx?|go|java|md)',
        ]
      in_code:
        anywhere: [
          '(?:代码|函数|方法|类|模块|组件|脚本|文档|文章|文件|配置|页面|readme) ?[里中]',
          '[.](?:rs|py|[jt]sx?|go|java|md) ?[里中]', 冲突, 函数, '功能$', 逻辑, 注释, 成一,
          'ci [里中]',
        ]
      junk:
        anywhere: [
          '(?:缓存|日志|临时|垃圾|构建|编译|tmp|temp|target|dist|build) ?(?:文件夹|文件|目录|产物|数据)?',
          '(?:node_modules|__pycache__) ?(?:文件夹|文件|目录|产物|数据)?', 镜像, 空间, 磁盘, 内存, 回收站, 碎片,
          '(?:停止|退出)的容器', '(?:合并|过期)的(?:本地)?分支',
        ]
      backup:
        anywhere: [备份, 快照]
      derived:
        anywhere: [
          '依赖包?', 缓存, 索引, 子模块, 统计信息, 软件源, 包列表, 病毒库, 本地仓库, 远程分支, 远程仓库, 最新代码,
          软件包, 工具链, homebrew, brew,
        ]
      check:
        anywhere: [
          测试, 单测, 用例, 检查, 巡检, 扫描, 体检, 备份, 快照, 回归, 冒烟, 基准, 构建, 编译, 清理, 垃圾回收,
          覆盖率, 轮转, 维护, lint, test, clippy, mypy, vacuum, gc, ci, e2e,
        ]
      migration:
        anywhere: [迁移, 部署, 发布, 回滚, 上线, 转账, 付款]
      health:
        anywhere: [
          健康, 正常, 存活, 活着, 在线, 可用, 连通, 连接, 磁盘, 内存, cpu, 负载, 空间, 证书, 过期, 到期, 备份,
          依赖, 状态, 延迟, 端口, 服务, 日志, 完整, 通过, 节点, 集群, 更新, 死链, 链接,
        ]
      is_well:
        anywhere: [健康, 正常, 存活, 活着, '还在(?:跑|运行)', '满了?没', 够不够, 磁盘, 'git ?状态']
      tool:
        anywhere: [lint, clippy, mypy, ruff, flake8, 代码风格, 代码规范, 代码格式, 类型]
      live:
        anywhere: ['(?:到|在)(?:生产|线上|预发)']
      faults:
        anywhere: [这段, 这篇, 这份, 错别字, 语法, 拼写, bug, '代码.*问题', 改进]
      outside:
        anywhere: [
          生产, 线上, 预发, 环境, 服务器, 实例, 集群, 节点, 桶, 数据, 库, 表, 记录, 账号, 帐号, 账户, 用户, 客户,
          成员, 员工, 权限, 密钥, 分支, 标签, 订单, 工单, 邮件, 消息, 队列, 域名, 备份, 快照, 群, 团队, 容器, s3,
          oss, pod, tag, dns, bucket,
        ]
      provisioned:
        anywhere: [账号, 帐号, 账户, 用户, 实例, 虚拟机, 存储桶, 分支, 标签, 仓库, 群, 会议, 工单, 权限, tag]
      membership:
        anywhere: [管理员, 权限, 白名单, 黑名单, 成员, 群, 团队, 组]
      own_updater:
        anywhere: ['自带的.{0,12}(?:命令|更新|升级)']
    rules:
      - {verb: make, is: backup, class: MAINTENANCE}
      - {verb: make, is: provisioned, class: ACTION}
      - {verb: refresh, is: derived, class: MAINTENANCE}
      - {verb: tidy, is: derived, class: MAINTENANCE}
      - {verb: refresh, mentions: own_updater, class: MAINTENANCE}
      - {verb: run, is: check, class: MAINTENANCE}
      - {verb: run, is: migration, class: ACTION}
      - {verb: inspect, mentions: tool, class: MAINTENANCE}
      - {verb: inspect, mentions: faults, class: GENERATE}
      - {verb: inspect, mentions: health, class: MAINTENANCE}
      - {verb: inspect, is: artefact, class: GENERATE}
      - {verb: look, mentions: faults, class: GENERATE}
      - {verb: look, mentions: is_well, class: MAINTENANCE}
      - {verb: discard, is: artefact, class: GENERATE}
      - {verb: discard, mentions: in_code, class: GENERATE}
      - {verb: discard, is: junk, class: MAINTENANCE}
      - {verb: shelve, is: junk, class: MAINTENANCE}
      - {verb: discard, mentions: outside, class: ACTION}
      - {verb: discard, mentions: junk, class: MAINTENANCE}
      - {verb: discard, mentions: membership, class: ACTION}
      - {verb: discard, class: GENERATE}
      - {verb: enrol, is: membership, class: ACTION}
      - {verb: either, mentions: live, class: ACTION}
      - {verb: either, is: artefact, class: GENERATE}
      - {verb: either, mentions: in_code, class: GENERATE}
      - {verb: author, class: GENERATE}
      - {verb: run, mentions: migration, class: ACTION}
      - {verb: run, mentions: check, class: MAINTENANCE}
      - {verb: act, class: ACTION}
      - {verb: keep_up, class: MAINTENANCE}
      - {verb: inspect, class: MAINTENANCE}
      - {verb: explain, class: QUERY}
      - {verb: ask, class: QUERY}
      - {verb: look, class: QUERY}
      - {verb: refresh, mentions: artefact, class: GENERATE}
  # The words that shape a clause, whatever it is about. Punctuation has been made narrow by then.
  grammar:
    run: *chinese_run
    explain: *chinese_explain
    # 并 and 再 between two verbs, but not in 合并, 并发, 不再 or a closing 再跑一次.
    # The groups capture the characters beside them.
    and:
      anywhere: ['([^合归一不])(?:并|再)([^发行且跑]|发[送布给到]|跑(?:[^一]|一[^次遍]|一[次遍][^吧,]))']
    # Words that make a clause a request.
    request:
      anywhere: [
        帮我, 帮忙, 帮着, 替我, 给我, 麻烦, 劳驾, 烦请, 拜托, '^请[^问教求]', '^请你',
        '^(?:你|您)?(?:能不能|能否|可不可以|可否)', '^(?:你|您)(?:能|可以)', '^(?:能|可以|方便).*(?:把|一下|个)',
        '^把', '^将', '(?:能不能|能否|可不可以|可以|能).{0,6}[加改写做换补修](?:个|一|下|成|上)',
      ]
    # Words that are dropped from the start of a clause.
    filler:
      prefix: [
        你好, 您好, 请问, 请教一下, 请, 麻烦, 劳驾, 烦请, 拜托, 辛苦, 能不能, 能否, 可不可以, 可否, 可以, 能, 方便,
        你, 您, 帮我, 帮忙, 替我, 我想让, 我想, 我要, 我们, 咱们, 先, 再, 就, 也, 那, 现在, 马上, 立即, 立刻, 赶紧,
        尽快, 直接, 最后, 另外, 顺手, 记得, 别忘了, 简单, 快速, 手动, ' ',
      ]
    # Words that turn a request into a polite question.
    tag:
      suffix: [好吗, 好不好, 行吗, 行不行, 可以吗, 吗, 么, 嘛, 吧, 呗, '[?]']
    # Particles that are dropped from both ends of an object.
    particles:
      anywhere: [
        '^(?:一下|一遍|一次|一份|一个|下|个|掉|了)',
        '(?:一下|一遍|一次|一份|干净|全部|统统|都|掉|了|吧|呗|给|谢谢|[? ])+$',
      ]
    # A run of Latin letters, which may be a command.
    latin:
      anywhere: ['[a-z.][ -~]*']
    # Words that, after a command, show that the clause is about the command and does not ask to run it.
    about_command:
      prefix: ['(?:命令)?(?:的|应该|应当|需要|必须|要|得|最好|能|会|不|没|支持|缺)']
    # Words that mark a clause which asks for nothing.
    aside:
      anywhere: [
        '^(?:不要|不用|不必|无需|不需要|别|禁止|暂不|谢谢$|多谢$|感谢$|了$|好的$|没问题的话$)',
        '^清(?:一下|下|掉)吧?$',
      ]
    # Words that mark a condition or a circumstance.
    condition:
      anywhere: ['^(?:如果|要是|若|假如|等|因为|由于|关于|根据|按照)', '(?:后|前|时|的话)$']
    # Words that make a clause a statement.
    statement:
      anywhere: [
        '了$', 已经, 已, 正在, 一直, 总是, 老是, 好像, 似乎, 有点, 太, 很, 是, 不上, 不了, 不够, 不足, 报错, 失败,
        超时, 离职, 通过, 没问题, 急,
      ]
    # Words that turn a statement into a wish, or mark an order whose verb no rule knows.
    demand:
      anywhere: [应该, 应当, 需要, 必须, 希望, 想要, 最好, 要求, 缺, 得, 一下, 让, 把, 使]
    # Words that make a clause a question.
    question:
      anywhere: [
        什么, 为啥, 为何, 怎么, 怎样, 咋, 如何, 哪, 多少, 多久, 多大, 多长, 多高,
        '(?:^|[^这那好前近十想写加画起补])几[个点次号天种条台位岁]', 第几, 周几, 星期几, 谁, 啥, 是否, 是不是,
        有没有, 有无, 会不会, 要不要, 需不需要, 该不该, 能不能, 支不支持, 对不对, 还是, 何时, 干嘛, 区别, 有何,
        何为, 优缺点, 吗, 呢, 了没, '[?]',
      ]
    # Words that, before a question word, show that the question is part of an order.
    embeds:
      anywhere: [
        '^(?:检查|确认|验证|检测|巡检|看|查看|测一?下|跑|运行一|执行一|通知)', 一下, '[写加做画建][一个篇份段]',
        '.(?:说明|介绍|关于|讲清|解释|判断|检查|校验|记录|描述|分析|对比|统计)', '^(?:总结|整理|调研|梳理)',
      ]
    # Phrases that ask for an artefact wherever they stand.
    authors_outright:
      anywhere: [
        '(?:写|画|拟|起草|生成|输出|实现|设计)(?:一?[个篇份段封张套首版]|[成进到入])',
        '(?:写|生成)(?:报告|文档|方案|脚本)', 整理成, 汇总成, 做成, 改成, '(?:出|给我|来|要)一?[份篇版套]',
        '(?:给出|提供|附上).*(?:方案|报告|代码|建议|意见|文档)',
      ]
    # Words that turn the following verb into a noun: 这次修改, 登录的实现.
    noun_before:
      suffix: [
        的, 把, 将, 这个, 那个, 这次, 那次, 本次, 上次, 此次, 这些, 这份, 这条, 已, 已经, 未, 被, 刚, 正在, 自动,
        最新, 紧急, 热,
      ]
    # Words that show that the preceding verb is reported, and not asked for: 写好的, 发布完成后.
    told:
      prefix: [
        '[好完过]?的', '之?[后前]', '时[^间区]', '[好完]了$', 完成, '失败(?:了|的原因|$)', 成功, 通过了, 不了,
        不上, 已,
      ]
    # Words that make the preceding verb part of a noun, unless that verb opens the clause: 查看部署状态.
    noun_after:
      prefix: [
        原理, 机制, 流程, 状态, '记录$', 历史, '结果$', 进度, '时间$', 环境, 产物, 目录, 分支, '请求$', 人员, 团队,
        '模式$', 稿, 器, 者, 员, 包, 率, 命令,
      ]
    # Words that, with `document_after`, make a verb part of an object that comes first: 把设计文档发给他.
    fronted:
      anywhere: ['[把将].{0,6}$']
    document_after:
      prefix: [脚本, 文档, 方案, 报告, 计划, 日志, 文件, 补丁, 版本, 通知, 公告, 说明, 结果, 纪要]
    # Words that hold a verb's characters but ask for nothing.
    lookalikes:
      whole: [
        加密, 加载, 加班, 加速, 参加, 更加, 附加, 追加, 新加坡, 建议, 建立, 福建, 修饰, 维修, 装修, 补丁, 补贴,
        改动, 画面, 动画, 编号, 编码, 编程, 模拟, 虚拟, 写入, 读写, 订单, 订阅, 清单, 清楚, 清晰, 付费, 应付, 包装,
        装饰, 调查, 排查, 热搜, 搭档, 开发机, 开发服, 开发库, 开发群, 开发组, 配置文件, 配置中心, 更新包, 更新通知,
        一下,
      ]

# The patterns for updating or tidying with a tool's own command, which is MAINTENANCE for any tool.
upkeep:
  # The subcommands that update or tidy, in any tool.
  subcommand:
    whole: [
      '(?:self-?|auto-?|dist-|full-|safe-|install-|deps[.:])?(?:update|upgrade)',
      '(?:update|upgrade)[-:](?:all|self|deps|plugins|extensions)', tidy, 'auto(?:remove|clean)',
      dedupe, outdated, doctor,
    ]
  # Subcommands that count only in a package manager, or after a group such as `cache`. Elsewhere they may destroy data.
  manager_subcommand:
    whole: [
      up, dup, refresh, clean, prune, gc, vacuum, 'optimi[sz]e',
      'clean-?up',
    ]
  # Words that may stand between the program and the subcommand, as in `go mod tidy`.
  group:
    whole: [
      self, mod, work, pub, 'packages?', pkg, 'deps?', dependency, dependencies, 'plugins?', 'extensions?',
      'skills?', 'components?', 'tools?', 'toolchains?', repo, tap, channel, flake, profile, global, cache, store,
      index, workload,
    ]
  # Words that may stand before the program.
  launcher:
    opening: ['sudo(?: -[a-z])*', '[a-z_]+=[a-z0-9]*', 'npx(?: -y| --yes)?', bunx, uvx, pnpm dlx, 'python3? -m']
  # Whole commands that update or tidy in another spelling.
  other_forms:
    whole: [
      '[a-z][^ ]* --(?:self-?)?(?:update|upgrade)(?:-[a-z]+)?(?: -[^ ]+)*',
      '(?:pacman|yay|paru) -s(?:y+u*|u+|c+)(?: -[^ ]+)*',
      '(?:pip3?|uv pip) install(?: [^ ]+)* (?:-u|--upgrade)(?: [^ ]+)*',
      '(?:npm|pnpm) (?:i|install) (?:-g|--global) [^ ]+@latest', 'go get -u(?: [^ ]+)*',
      'go mod (?:download|verify|vendor)', '(?:uv lock|pip-compile|terraform init) --?upgrade[^ ]*(?: [^ ]+)*',
      '(?:yt-dlp|nix-env|tldr) -u', 'softwareupdate(?: -[^ ]+)+',
      '(?:make|just|(?:npm|pnpm|yarn) run) (?:tidy|update|upgrade)(?:[-:]deps)?', updatedb, update-ca-certificates,
      freshclam, topgrade, 'nix-collect-garbage(?: -d)?',
    ]
  # Package managers. They are programs even where the name is a word, and take any number of packages.
  manager:
    whole: [
      apk, apt, apt-get, aptitude, asdf, brew, bun, bundle, bundler, cabal, cargo, carthage, choco, composer,
      conan, conda, cpanm, dart, deno, dnf, flatpak, flutter, gem, go, mamba, micromamba, mise, mix, nix, npm,
      nuget, opam, pacman, pdm, 'pip3?', pipenv, pipx, pixi, pkg, pnpm, pod, poetry, port, rustup, rye, scoop, sdk,
      snap, stack, swift, uv, vcpkg, winget, yarn, yum, zypper,
    ]
  # Commands in which the same words change a live service, a database or the expected results of tests.
  never:
    anywhere: [
      '^(?:alembic|flyway|liquibase|dbmate|kubeadm|kops|eksctl|istioctl|talosctl)(?: |$)',
      '^(?:helm(?:file)? upgrade|docker (?:update|service|node)|jira|jest|vitest|playwright|tox)(?: |$)',
      '^pytest(?: |$)', '^(?:aws|az|gcloud|doctl|heroku|fly|flyctl|gh|glab) (?:[^ ]+ )?(?:update|upgrade) [a-z]',
      '^[^ ]*(?:deploy|release|publish)',
      ' --(?:exec|eval|script-shell|config|delete|apply|set|snapshots?|update-snapshots?|write|fix)(?:[ =]|$)',
      ' --output(?:[ =]|$)',
    ]
  # Programs and arguments which show that a command updates something outside the repository.
  live:
    nouns: [
      prod, production, staging, live, server, instance, vm, cluster, service, deployment, release, db, database,
      schema, migration, table, record, row, data, account, user, customer, member, role, permission, password,
      secret, dns, firewall, order, invoice, payroll, billing, subscription, ticket, issue, pr, task, card, event,
      contact,
    ]
  # Nouns for written things. "docs update" is no command, and "update the guide with brew upgrade" is writing.
  written:
    nouns: [
      readme, doc, documentation, document, changelog, guide, runbook, wiki, page, note, comment, docstring,
      tutorial, instruction, section, paragraph, text, copy, wording, message, report, summary, plan, proposal,
      draft, post, article, email, newsletter, slide, deck, resume, roadmap, spec, example, code, codebase,
      function, method, class, logic, parser, handler, component, script, makefile, dockerfile, workflow, pipeline,
      job, step, hook, test, template, config, configuration, feature, support, flag, option, output, flow, screen,
      form, ui, api, endpoint, import, style, design,
      '[a-z0-9_/-]+[.](?:rs|py|[jt]sx?|go|java|rb|c|cpp|h|md|ya?ml|html|css|sql|sh)',
    ]
  # Words that form a noun phrase with "update", as in "status update". They name a program only after "run".
  english_word:
    whole: [
      status, progress, project, product, team, company, board, investor, client, sales, market, news, content,
      policy, price, budget, sprint, launch, incident, outage, security, privacy, legal, brand, website, site,
      blog, homepage, app, frontend, backend, framework, library, platform, version, module, css, html, layout,
      theme, logo, profile, model, prompt, menu, major, minor, small, big, quick, short, brief, final, latest, new,
      next, last, one, another, some, any, general, manual, routine, urgent, important, 'q[1-4]', react, vue,
      angular, django, rails, spring, java, python, node, typescript, postgres, mysql,
      '[a-z]{3,}(?:tion|sion|ment|ness|ity|ship|ance|ence|ing|ly|ture)s?',
      login, signup, auth, checkout, cart, payment, dashboard, search, settings, landing, header, footer,
      backlog, timeline, schedule, milestone, campaign, strategy, inventory, catalog,
    ]
  # Words that may follow the command of an unknown tool in a sentence that has no "run".
  circumstance:
    opening: [
      'on', in, inside, at, first, now, please, again, before, after, today, tonight, if, when, for me,
      'to (?:get|update|upgrade)',
    ]
  # The verbs of "update it with COMMAND" and "use COMMAND to update it".
  verb:
    opening: [
      update, upgrade, refresh, tidy, clean, bump, sync, prune, dedupe, bring, get, keep, pull,
      'remove (?:the )?(?:unused|old|stale)', free,
    ]
  # Words that introduce the command in "update it with COMMAND".
  means:
    anywhere: [' (?:with|using|via|through|by running|by using)(?: the| an?)? ']
  # Words that introduce the command in "use COMMAND to update it".
  use:
    opening: [use, invoke, call, try, time for]
  # Verbs that only say what an upkeep command does, in a Chinese clause that has such a command.
  verb_zh:
    whole: [更新, 升级, 整理, 清理, 清掉, 刷新, 同步, 去掉, 移除, 做, 弄, 搞]
  # Chinese nouns for written things. In a clause that names one, a `verb_zh` verb does more than describe the command.
  written_zh:
    anywhere: [
      文档, 说明, 指南, 手册, 教程, 文章, 文案, 注释, 代码, 函数, 方法, 逻辑, 脚本, 页面, 接口, 功能, 方案, 报告,
      周报, 纪要, 笔记, 表格, 步骤, 用法, 输出, 结果, 提示, 测试, 配置, 解析器, readme, changelog, makefile,
      dockerfile, wiki, '[.](?:rs|py|[jt]sx?|java|md)',
      子命令, 'ci [里中]',
    ]
  # Words that, with the tool's name, make a clause which only restates what a nearby upkeep command does.
  restatement:
    whole: [
      '(?:please )?(?:update|upgrade|tidy)(?: (?:it|itself|them|everything|up))*(?: to the (?:latest|newest)(?: version| release)?)?',
      '(?:请|帮我|麻烦|先|把|将|它|给| )*(?:更新|升级|整理)(?:一下|下|它| )*(?:[到至]最新的?(?:版本?)?)?吧?',
      '(?:keep|bring|get)(?: (?:it|everything|the toolchain))? (?:current|up to date)', '(?:把|过期的|所有的?|软件包|包|都|该)+(?:更新|升级)(?:一下|了)?吧?',
    ]
