//! What no written test may use.

use quell_core::inspection::Hazard::{self, Environment, Eval, FileDeletion, Network, Shell};

/// How the backtick operator is named among the references of a file.
pub(crate) const BACKTICKS: &str = "backticks";

/// Functions are in lower case, and classes have their full names.
pub(crate) const FORBIDDEN: &[(&str, Hazard)] = &[
    (BACKTICKS, Shell),
    ("exec", Shell),
    ("shell_exec", Shell),
    ("system", Shell),
    ("passthru", Shell),
    ("popen", Shell),
    ("proc_open", Shell),
    ("pcntl_exec", Shell),
    ("pcntl_fork", Shell),
    ("posix_kill", Shell),
    ("Symfony\\Component\\Process\\Process", Shell),
    ("Illuminate\\Support\\Facades\\Process", Shell),
    ("unlink", FileDeletion),
    ("rmdir", FileDeletion),
    ("getenv", Environment),
    ("putenv", Environment),
    ("env", Environment),
    ("phpinfo", Environment),
    ("$_ENV", Environment),
    ("$_SERVER", Environment),
    ("$_GET", Environment),
    ("$_POST", Environment),
    ("$_COOKIE", Environment),
    ("$_FILES", Environment),
    ("$_REQUEST", Environment),
    ("$_SESSION", Environment),
    ("$GLOBALS", Environment),
    ("curl_init", Network),
    ("curl_exec", Network),
    ("curl_multi_exec", Network),
    ("fsockopen", Network),
    ("pfsockopen", Network),
    ("stream_socket_client", Network),
    ("stream_socket_server", Network),
    ("socket_create", Network),
    ("socket_connect", Network),
    ("ftp_connect", Network),
    ("gethostbyname", Network),
    ("dns_get_record", Network),
    ("get_headers", Network),
    ("mail", Network),
    ("mysqli_connect", Network),
    ("pg_connect", Network),
    ("mysqli", Network),
    ("SoapClient", Network),
    ("GuzzleHttp\\Client", Network),
    ("Illuminate\\Support\\Facades\\Http", Network),
    ("Symfony\\Component\\HttpClient\\HttpClient", Network),
    ("eval", Eval),
    ("create_function", Eval),
];

pub(crate) fn is_forbidden(name: &str) -> bool {
    FORBIDDEN.iter().any(|(forbidden, _)| forbidden.eq_ignore_ascii_case(name))
}
