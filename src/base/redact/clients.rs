//! Lists the programs that take a password on their command line, and where each takes it.
//!
//! An option whose name shows that it takes a secret, such as `--password`, needs no entry.

use self::Place::{Argument, Attached, Input, Login, Value};

/// A group of command-line programs that take passwords in the same positions.
pub struct Client {
    /// The names of command-line programs that take a password in the same way, separated by
    /// spaces.
    pub programs: &'static str,
    /// Words such as `login`, of which a command must have at least one to be searched for a
    /// password, or an empty string if every command of these programs is searched. A word that
    /// ends in a dot matches every word that starts with it.
    pub only_with: &'static str,
    pub places: &'static [Place],
}

/// A position on a command line that holds a password. Each variant's string lists options or
/// words, separated by spaces.
pub enum Place {
    /// The password is joined to the option, as in `-pSECRET`.
    Attached(&'static str),
    /// The password is the option's value, as in `-p SECRET`, `-pSECRET` and `--pw=SECRET`.
    Value(&'static str),
    /// The password follows a user name and the given character in the option's value, as in `-u
    /// me:SECRET`. If no option is listed, this applies to every argument.
    Login(&'static str, char),
    /// The password comes the given number of arguments after one of the listed words, not counting
    /// options. For example, it is the first argument after `AUTH`.
    Argument(&'static str, usize),
    /// The password is sent to standard input by `echo` or a here-string, and may follow a user
    /// name.
    Input,
}

const fn client(
    programs: &'static str,
    only_with: &'static str,
    places: &'static [Place],
) -> Client {
    Client { programs, only_with, places }
}

pub static CLIENTS: &[Client] = &[
    // Databases
    client(
        "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mysqlpump mysqlbinlog mariadb \
         mariadb-dump mariadb-admin mycli obclient mysqlslap mysqlshow mysql_upgrade xtrabackup taos",
        "",
        &[Attached("-p")],
    ),
    client("mysqladmin mariadb-admin", "", &[Argument("password", 1)]),
    client(
        "mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat cqlsh cypher-shell \
         couchbase-cli beeline mydumper myloader nebula-console",
        "",
        &[Value("-p")],
    ),
    client("sqlcmd osql isql bcp mssql-cli tsql", "", &[Value("-P")]),
    client(
        "redis-cli valkey-cli keydb-cli redis-benchmark",
        "",
        &[Value("-a"), Argument("AUTH auth", 1), Argument("AUTH auth", 2)],
    ),
    client("sqlplus expdp impdp sqlldr rman sqlcl disql", "", &[Login("", '/')]),
    client("db2", "", &[Argument("using USING", 1)]),
    client("vsql", "", &[Value("-w")]),
    client("gsql", "", &[Value("-W")]),
    client("elasticsearch-users", "", &[Value("-p")]),
    client("influx", "", &[Value("-p -t")]),
    client("etcdctl", "", &[Login("--user", ':')]),
    client("neo4j-admin", "", &[Argument("set-initial-password", 1)]),
    // The web, files and mail
    client(
        "curl",
        "",
        &[Login("-u -U --user --proxy-user -E --cert", ':'), Value("--oauth2-bearer")],
    ),
    client("http https xh", "", &[Login("-a --auth", ':')]),
    client("ab", "", &[Login("-A -P", ':')]),
    client("rclone", "", &[Argument("obscure", 1)]),
    client("lftp", "", &[Login("-u", ',')]),
    client("ncftp ncftpget ncftpput", "", &[Value("-p")]),
    client(
        "smbclient rpcclient smbget smbcacls smbtree winexe samba-tool net",
        "",
        &[Login("-U --user", '%')],
    ),
    client("swaks", "", &[Value("-ap")]),
    client("mc", "alias", &[Argument("set", 4)]),
    client("mc", "user", &[Argument("add", 3)]),
    client("ossutil ossutil64", "", &[Value("-k")]),
    // Remote machines and directories
    client("sshpass", "", &[Argument("-p", 1), Attached("-p")]),
    client("plink pscp putty", "", &[Value("-pw")]),
    client("xfreerdp", "", &[Attached("/p:")]),
    client("rdesktop psexec evil-winrm smbmap racadm", "", &[Value("-p")]),
    client("ipmitool", "", &[Value("-P"), Argument("password", 2)]),
    client(
        "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd ldapmodrdn ldapcompare kadmin",
        "",
        &[Value("-w")],
    ),
    client("ldappasswd slappasswd", "", &[Value("-s -a")]),
    client("nmcli", "", &[Argument("password wifi-sec.psk", 1)]),
    client("networksetup", "", &[Argument("-setairportnetwork", 3)]),
    client("snmpwalk snmpget snmpset snmpbulkwalk", "", &[Value("-c -A -X")]),
    client("wpa_passphrase", "", &[Argument("wpa_passphrase", 2)]),
    // Message brokers
    client("mosquitto_pub mosquitto_sub", "", &[Value("-P")]),
    client("rabbitmqadmin", "", &[Value("-p")]),
    client("rabbitmqctl", "", &[Argument("add_user change_password authenticate_user", 2)]),
    // Registries and clouds
    client(
        "docker podman buildah nerdctl skopeo helm oras crane az oc cf fly",
        "login",
        &[Value("-p"), Input],
    ),
    client("poetry composer", "http-basic.", &[Argument("config", 3)]),
    client("bundle", "config", &[Login("", ':')]),
    client("twine", "", &[Value("-p")]),
    client("vault", "", &[Argument("login unseal", 1)]),
    client("gh", "secret --with-token", &[Value("-b --body"), Input]),
    client("nuget", "push", &[Value("-k")]),
    client("docker wrangler", "secret", &[Input]),
    // Accounts
    client("htpasswd mosquitto_passwd", "-b", &[Argument("htpasswd mosquitto_passwd", 3)]),
    client("htpasswd", "-n", &[Argument("htpasswd", 2)]),
    client("chpasswd passwd smbpasswd vncpasswd kinit cryptsetup", "", &[Input]),
    client("samba-tool", "user", &[Argument("create add", 2)]),
    client("dscl", "", &[Argument("-passwd", 2)]),
    client("schtasks", "", &[Argument("/RP /rp", 1)]),
    client("airflow", "users", &[Value("-p")]),
    client("caddy", "hash-password", &[Value("-p --plaintext")]),
    client("grafana-cli grafana", "", &[Argument("reset-admin-password", 1)]),
    client("useradd usermod", "", &[Value("-p")]),
    client("sudo", "-S", &[Input]),
    client("net", "user", &[Argument("user", 2)]),
    client("net", "use", &[Argument("use", 2), Argument("use", 3)]),
    client("ConvertTo-SecureString", "", &[Argument("ConvertTo-SecureString", 1)]),
    // Archives and keys
    client("zip unzip", "", &[Value("-P"), Attached("-P")]),
    client("7z 7za 7zz rar unrar", "", &[Attached("-p -hp")]),
    client("openssl", "enc aes-256-cbc aes-128-cbc des3", &[Value("-k -K")]),
    client("openssl", "", &[Argument("passwd", 1)]),
    client("openssl", "-salt", &[Argument("passwd", 2)]),
    client("keytool", "", &[Value("-new")]),
    client("gpg", "--passphrase-fd", &[Input]),
    client("certutil", "-importpfx -importPFX -exportpfx -exportPFX", &[Value("-p")]),
    client("pk12util", "", &[Value("-W -K")]),
    client("signtool", "", &[Argument("/p", 1)]),
    client("ssh-keygen", "", &[Value("-N -P")]),
    client(
        "security",
        "add-generic-password unlock-keychain create-keychain import",
        &[Value("-w -p -P")],
    ),
];
