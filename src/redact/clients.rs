//! Programs that take a password on their command line, and where each takes it.
//!
//! An option whose name says what it is, such as `--password`, needs no entry.

use self::Place::{Argument, Attached, Input, Login, Value};

/// Programs that take their passwords in the same places.
pub struct Client {
    /// Separated by spaces.
    pub programs: &'static str,
    /// Words, one of which the command must have for the places to hold a password. Empty for any command.
    pub only_with: &'static str,
    pub places: &'static [Place],
}

/// Where on a command line a password is. Options are separated by spaces.
pub enum Place {
    /// Joined to the option, as in `-pSECRET`.
    Attached(&'static str),
    /// The option's value, as in `-p SECRET`, `-pSECRET` and `--pw=SECRET`.
    Value(&'static str),
    /// After the user's name and this character in the option's value, as in `-u me:SECRET`.
    /// With no option, in any argument.
    Login(&'static str, char),
    /// This many arguments after one of the words, not counting options.
    Argument(&'static str, usize),
    /// On standard input, from `echo` or a here-string, after a user's name if there is one.
    Input,
}

const fn client(
    programs: &'static str,
    only_with: &'static str,
    places: &'static [Place],
) -> Client {
    Client { programs, only_with, places }
}

pub static CLIENTS: [Client; 50] = [
    // Databases
    client(
        "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mysqlpump mysqlbinlog mariadb \
         mariadb-dump mariadb-admin mycli obclient",
        "",
        &[Attached("-p")],
    ),
    client("mysqladmin mariadb-admin", "", &[Argument("password", 1)]),
    client(
        "mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat cqlsh cypher-shell \
         couchbase-cli beeline mydumper myloader",
        "",
        &[Value("-p")],
    ),
    client("sqlcmd osql isql bcp mssql-cli tsql", "", &[Value("-P")]),
    client(
        "redis-cli valkey-cli keydb-cli redis-benchmark",
        "",
        &[Value("-a"), Argument("AUTH auth", 1)],
    ),
    client("sqlplus expdp impdp sqlldr rman", "", &[Login("", '/')]),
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
    client("lftp", "", &[Login("-u", ',')]),
    client("ncftp ncftpget ncftpput", "", &[Value("-p")]),
    client("smbclient rpcclient smbget", "", &[Login("-U --user", '%')]),
    client("swaks", "", &[Value("-ap")]),
    client("mc", "alias", &[Argument("set", 4)]),
    client("ossutil ossutil64", "", &[Value("-k")]),
    // Remote machines and directories
    client("sshpass", "", &[Argument("-p", 1), Attached("-p")]),
    client("plink pscp putty", "", &[Value("-pw")]),
    client("xfreerdp", "", &[Attached("/p:")]),
    client("rdesktop psexec evil-winrm", "", &[Value("-p")]),
    client("ipmitool", "", &[Value("-P")]),
    client("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", "", &[Value("-w")]),
    client("ldappasswd slappasswd", "", &[Value("-s")]),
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
    client("poetry composer", "config", &[Argument("config", 3)]),
    client("bundle", "config", &[Login("", ':')]),
    client("twine", "", &[Value("-p")]),
    client("vault", "", &[Argument("login unseal", 1)]),
    client("gh", "secret --with-token", &[Value("-b --body"), Input]),
    client("nuget", "push", &[Value("-k")]),
    client("docker wrangler", "secret", &[Input]),
    // Accounts
    client(
        "htpasswd mosquitto_passwd",
        "-b -bc -cb -bB -Bb -bcB -Bbc -cbB -Bcb",
        &[Argument("htpasswd mosquitto_passwd", 3)],
    ),
    client("htpasswd", "-nb -bn -nbB -Bbn -nBb -bnB -Bnb", &[Argument("htpasswd", 2)]),
    client("chpasswd passwd smbpasswd kinit cryptsetup", "", &[Input]),
    client("useradd usermod", "", &[Value("-p")]),
    client("sudo", "-S", &[Input]),
    client("net", "user", &[Argument("user", 2)]),
    client("net", "use", &[Argument("use", 2), Argument("use", 3)]),
    client("ConvertTo-SecureString", "", &[Argument("ConvertTo-SecureString", 1)]),
    // Archives and keys
    client("zip unzip", "", &[Argument("-P", 1)]),
    client("7z 7za 7zz rar unrar", "", &[Attached("-p -hp")]),
    client("openssl", "enc", &[Value("-k -K")]),
    client("ssh-keygen", "", &[Value("-N -P")]),
    client(
        "security",
        "add-generic-password unlock-keychain create-keychain import",
        &[Value("-w -p -P")],
    ),
];
