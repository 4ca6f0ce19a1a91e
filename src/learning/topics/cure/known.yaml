# The errors of shells and platforms whose cure is common knowledge, whatever the project.
#
# Each has:
#   error    a regular expression for the error's line
#   only_if  optional: a regular expression for the occurrences that the rule would prevent, as
#            `ERROR ← COMMAND`. The others count only if the same command then worked
#   title    the topic's title
#   trigger  optional: the text that delivers the rule, if the error's shared words are too common
#   action   the word or command by which an instruction file would state the cure
#   brief    the cure in a few words
#   english  the rule, in which {example} stands for a quoted pattern from the history
#   chinese  the same rule in Chinese
errors:
  # zsh
  # A pattern for files that are not there is a search that finds nothing, and quotes do not help.
  - error: 'no matches found:'
    only_if: 'found: (?:-|\S*[?\[=])| -i?(?:name|path|g) [^\s''"]*\*'
    title: "zsh rejects unquoted globs and URLs (`no matches found`)"
    trigger: 'no matches found:'
    action: quote
    brief: quote globs and URLs in zsh
    english: 'Quote URLs, and patterns that are meant for the program, as in {example}: otherwise zsh stops the command with `no matches found`.'
    chinese: 'URL 和传给程序的通配符要加引号，例如 {example}：否则 zsh 会报错 `no matches found` 并中止命令。'
  - error: 'read-only variable: status'
    title: "`status` is a read-only variable in zsh"
    action: status
    brief: give the variable another name in zsh
    english: 'Do not name a shell variable `status`: the shell is zsh, where it is read-only.'
    chinese: '不要把 shell 变量命名为 `status`：这里的 shell 是 zsh，该变量是只读的。'
  - error: ':[0-9]+: =\S* not found'
    title: "zsh rejects unquoted words that start with `=`"
    action: quote
    brief: quote words that start with `=` in zsh
    english: 'Quote words that start with `=`, as in `echo "==="`: the shell is zsh, which looks them up as commands.'
    chinese: '以 `=` 开头的词要加引号，例如 `echo "==="`：这里的 shell 是 zsh，会把它们当作命令查找。'

  # macOS and the BSDs
  - error: 'grep: invalid option -- P'
    title: "macOS `grep` has no `-P`; use `grep -E`"
    action: grep -E
    brief: use `grep -E`
    english: 'Use `grep -E` or `perl -ne`, not `grep -P`: the `grep` of macOS lacks that option.'
    chinese: '用 `grep -E` 或 `perl -ne`，不要用 `grep -P`：macOS 的 `grep` 没有这个选项。'
  - error: 'sed: [0-9]+: .*(?:invalid command code|undefined label|extra characters at the end of|expects \\ followed by text).*sed -i [^'']'
    title: "macOS `sed` needs `-i ''` to edit in place"
    action: sed -i ''
    brief: write `sed -i ''`
    english: 'Write `sed -i ''''` to edit in place: the `sed` of macOS takes the word after `-i` for a backup suffix.'
    chinese: '原地编辑要写成 `sed -i ''''`：macOS 的 `sed` 会把 `-i` 后面的词当作备份后缀。'
  - error: 'cat: illegal option -- A'
    title: "macOS `cat` has no `-A`; use `cat -vet`"
    action: cat -vet
    brief: use `cat -vet`
    english: 'Use `cat -vet`, not `cat -A`: the `cat` of macOS lacks that option.'
    chinese: '用 `cat -vet`，不要用 `cat -A`：macOS 的 `cat` 没有这个选项。'
  - error: 'head: illegal line count -- -'
    title: "macOS `head` takes no negative count"
    action: sed '$d'
    brief: use `sed '$d'`
    english: 'Drop a last line with `sed ''$d''`, not `head -n -1`: the `head` of macOS takes no negative count.'
    chinese: '去掉最后一行用 `sed ''$d''`，不要用 `head -n -1`：macOS 的 `head` 不接受负数。'
  - error: 'date: illegal option -- d'
    title: "macOS `date` has no `-d`; use `date -v`"
    action: date -v
    brief: use `date -v` or `date -j -f`
    english: 'Use `date -v-1d` or `date -j -f`, not `date -d`: the `date` of macOS lacks that option.'
    chinese: '用 `date -v-1d` 或 `date -j -f`，不要用 `date -d`：macOS 的 `date` 没有这个选项。'
  - error: 'stat: illegal option -- c'
    title: "macOS `stat` has no `-c`; use `stat -f`"
    action: stat -f
    brief: use `stat -f`
    english: 'Use `stat -f`, not `stat -c`: the `stat` of macOS lacks that option.'
    chinese: '用 `stat -f`，不要用 `stat -c`：macOS 的 `stat` 没有这个选项。'
  - error: 'find: -printf: unknown primary'
    title: "macOS `find` has no `-printf`"
    action: -exec stat
    brief: use `-exec stat -f`
    english: 'Use `-exec stat -f`, not `-printf`, with `find`: the `find` of macOS lacks it.'
    chinese: '`find` 要配合 `-exec stat -f`，不要用 `-printf`：macOS 的 `find` 不支持它。'
  - error: 'command not found: timeout\b|\btimeout: command not found'
    title: "macOS has no `timeout`"
    action: timeout
    brief: leave `timeout` out
    english: 'Do not wrap commands in `timeout`, which macOS lacks. Use the shell tool''s own time limit.'
    chinese: '不要在命令前加 `timeout`，macOS 没有这个命令。请用 shell 工具自带的时限。'
  - error: 'declare: -A: invalid option|(?:mapfile|readarray): command not found'
    title: "Scripts use features that the bash 3 of macOS lacks"
    action: bash 3
    brief: write for bash 3
    english: 'Write scripts for bash 3, which macOS has: no `declare -A`, `mapfile` or `readarray`.'
    chinese: '脚本要兼容 macOS 自带的 bash 3：不要用 `declare -A`、`mapfile` 或 `readarray`。'

  # Windows
  - error: 'token .&&. is not a valid statement separator|标记.&&.不是此版本中的有效语句分隔符'
    title: "Windows PowerShell has no `&&`; separate commands with `;`"
    action: '&&'
    brief: separate commands with `;`
    english: 'Separate commands with `;`, not `&&`: the shell is Windows PowerShell 5, which lacks `&&`.'
    chinese: '用 `;` 分隔命令，不要用 `&&`：这里的 shell 是 Windows PowerShell 5，不支持 `&&`。'
  - error: 'Missing file specification after redirection operator|重定向运算符后面缺少文件规范'
    title: "PowerShell has no here-documents; use a here-string"
    action: here-string
    brief: use a here-string
    english: 'Pipe a here-string (`@'' … ''@`) into a program, not a here-document (`<<EOF`): the shell is PowerShell.'
    chinese: '用 here-string（`@'' … ''@`）通过管道传给程序，不要用 `<<EOF`：这里的 shell 是 PowerShell。'
  - error: 'term .(?:grep|head|tail|sed|awk|wc|which|touch|export). is not recognized|无法将.(?:grep|head|tail|sed|awk|wc|which|touch|export).项识别为'
    title: "PowerShell lacks Unix programs such as `grep`"
    action: Select-String
    brief: use PowerShell's own commands
    english: 'Use `Select-String` and `Select-Object`, not Unix programs such as `grep` and `head`: the shell is PowerShell.'
    chinese: '用 `Select-String` 和 `Select-Object`，不要用 `grep`、`head` 等 Unix 程序：这里的 shell 是 PowerShell。'
  - error: '(?:Get|Set|New|Remove|Select|Test|Write)-[A-Z][A-Za-z]+: command not found'
    title: "Agents write PowerShell commands, but the shell is bash"
    action: bash
    brief: write for bash
    english: 'Write commands for bash, not for PowerShell: the shell is bash, also on Windows.'
    chinese: '命令要按 bash 的语法写，不要用 PowerShell 的命令：即使在 Windows 上，这里的 shell 也是 bash。'
  - error: '(?:cd|bash): (?:line [0-9]+: )?(?:cd: )?[A-Za-z]:[A-Za-z][^\\/ ]*: (?:No such file|command not found)'
    title: "bash drops the backslashes of Windows paths"
    action: forward slashes
    brief: write paths with forward slashes
    english: 'Write Windows paths with forward slashes, or quote them: the shell is bash, which drops bare backslashes.'
    chinese: 'Windows 路径要用正斜杠或加引号：这里的 shell 是 bash，会丢掉未加引号的反斜杠。'
  - error: 'Unicode(?:En|De)codeError: .(?:gbk|charmap|cp[0-9]+). codec'
    title: "Python does not default to UTF-8 on Windows; set `PYTHONUTF8=1`"
    action: PYTHONUTF8
    brief: set `PYTHONUTF8=1`
    english: 'Set `PYTHONUTF8=1` when you run Python: the default encoding of Windows is not UTF-8.'
    chinese: '运行 Python 时设置 `PYTHONUTF8=1`：Windows 的默认编码不是 UTF-8。'

  # Any platform
  - error: 'externally-managed-environment'
    title: "The system's `pip` refuses to install; use a virtual environment"
    action: virtual environment
    brief: install into a virtual environment
    english: 'Install Python packages into a virtual environment: the system''s `pip` refuses with `externally-managed-environment`.'
    chinese: 'Python 包要装进虚拟环境：系统的 `pip` 会报错 `externally-managed-environment`。'
  - error: 'the input device is not a TTY'
    title: "Docker is asked for a terminal that agents lack; leave out `-t`"
    action: -it
    brief: leave out `-t`
    english: 'Run `docker` without `-it`, and `docker compose exec` with `-T`: the shell has no terminal.'
    chinese: '运行 `docker` 时不要加 `-it`，`docker compose exec` 要加 `-T`：这里的 shell 没有终端。'

  # Edits that miss their text. Here `error` is the reason that `failure/edits.rs` gives.
  - error: the files are indented with tabs
    title: Edits miss their text, because the files are indented with tabs
    action: tabs
    brief: indent with tabs
    english: 'The files are indented with tabs, and an edit fails if it has one too few or too many. Start the text to replace after the indentation, and keep it to one line where you can.'
    chinese: '文件用 tab 缩进，多一个或少一个 tab 都会让编辑失败。要替换的文本从缩进之后开始，并尽量只取一行。'
  - error: the files have CRLF line endings
    title: Edits miss their text, because the files have CRLF line endings
    action: CRLF
    brief: keep CRLF line endings
    english: 'The files have CRLF line endings. Keep them, and replace one line at a time if an edit of several lines finds no match.'
    chinese: '文件使用 CRLF 换行。请保持不变；多行替换匹配不到时，改为逐行替换。'
