//! The names that no written test may use.

use std::sync::LazyLock;

use quell_core::inspection::Hazard;

/// Stands for looking up a computed name in a module.
pub const COMPUTED_LOOKUP: &str = "getattr(module)";

const NAMES: [(Hazard, &str); 5] = [
    (
        Hazard::Shell,
        "subprocess pty pexpect sh webbrowser multiprocessing posix nt os.system os.popen os.fork \
         os.forkpty os.kill os.killpg os.startfile os.posix_spawn os.posix_spawnp os.execl os.execle \
         os.execlp os.execlpe os.execv os.execve os.execvp os.execvpe os.spawnl os.spawnle os.spawnlp \
         os.spawnlpe os.spawnv os.spawnve os.spawnvp os.spawnvpe asyncio.subprocess \
         asyncio.create_subprocess_exec asyncio.create_subprocess_shell",
    ),
    (
        Hazard::FileDeletion,
        "os.remove os.unlink os.rmdir os.removedirs os.rename os.renames os.replace os.truncate \
         shutil.rmtree shutil.move pathlib.Path.unlink pathlib.Path.rmdir pathlib.Path.rename \
         pathlib.Path.replace send2trash",
    ),
    (
        Hazard::Environment,
        "os.environ os.environb os.getenv os.getenvb os.putenv os.unsetenv os.path.expandvars \
         os.path.expanduser pathlib.Path.home pathlib.Path.expanduser dotenv getpass keyring netrc",
    ),
    (
        Hazard::Network,
        "socket _socket ssl socketserver http.client http.server urllib.request urllib3 requests \
         httpx aiohttp ftplib smtplib imaplib poplib telnetlib xmlrpc websockets paramiko boto3 \
         asyncio.open_connection asyncio.open_unix_connection asyncio.start_server",
    ),
    (
        Hazard::Eval,
        "eval exec compile breakpoint globals __import__ __builtins__ __globals__ __subclasses__ \
         importlib runpy code ctypes sys.modules pickle.load pickle.loads marshal.load marshal.loads \
         getattr(module)",
    ),
];

pub static FORBIDDEN: LazyLock<Vec<(&str, Hazard)>> = LazyLock::new(|| {
    NAMES
        .iter()
        .flat_map(|(hazard, names)| names.split_whitespace().map(|name| (name, *hazard)))
        .collect()
});

pub fn is_forbidden(dotted: &str) -> bool {
    let covers = |name: &str| {
        dotted.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    FORBIDDEN.iter().any(|(name, _)| covers(name))
}
