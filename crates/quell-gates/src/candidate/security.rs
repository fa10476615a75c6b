//! The candidate names no dangerous operation and no file of secrets.

use quell_core::LanguageId;
use quell_core::gate::{Candidate, Gate, SECURITY, Verdict};
use quell_core::inspection::Hazard;

use super::is_judged;

/// Each matches whole, consecutive parts of a path.
const CREDENTIAL_PATHS: &[&str] = &[
    ".aws",
    ".azure",
    ".config/gcloud",
    ".config/gh",
    ".docker/config.json",
    ".env",
    ".git-credentials",
    ".gnupg",
    ".kube",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".ssh",
    "composer/auth.json",
    ".composer/auth.json",
    "etc/passwd",
    "etc/shadow",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
    "run/secrets",
    "self/environ",
];

pub struct Security;

impl Gate for Security {
    fn name(&self) -> &str {
        SECURITY
    }

    fn check(&self, candidate: &Candidate) -> Verdict {
        let (language, inspection) = (candidate.language, candidate.inspection);
        for (_, name) in inspection.references.iter().filter(|(at, _)| is_judged(candidate, *at)) {
            let mut forbidden = language.forbidden().iter();
            if let Some((_, hazard)) =
                forbidden.find(|(root, _)| is_under(name, root, language.id()))
            {
                return Verdict::Fail(format!("it uses `{name}`, which {}", harm(*hazard)));
            }
        }
        let mut strings = inspection.strings.iter().filter(|(at, _)| is_judged(candidate, *at));
        match strings.find_map(|(_, text)| credential_path_in(text)) {
            Some(path) => Verdict::Fail(format!("it names `{path}`, where credentials are kept")),
            None => Verdict::Pass(
                "no shell, file deletion, environment, credentials, network or eval".to_owned(),
            ),
        }
    }
}

/// Whether `name` is `root` or a member of it.
fn is_under(name: &str, root: &str, language: LanguageId) -> bool {
    let Some((head, rest)) = name.trim_start_matches('\\').split_at_checked(root.len()) else {
        return false;
    };
    let ignores_case = language == LanguageId::Php;
    (head == root || (ignores_case && head.eq_ignore_ascii_case(root)))
        && !rest.starts_with(|next: char| next.is_alphanumeric() || matches!(next, '_' | '-'))
}

fn credential_path_in(text: &str) -> Option<&'static str> {
    let parts = text.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    // `.env.production` and its kin are as secret as `.env`.
    let parts = parts.map(|part| if part.starts_with(".env.") { ".env" } else { part });
    let path = format!("/{}/", parts.collect::<Vec<_>>().join("/"));
    CREDENTIAL_PATHS.iter().copied().find(|secret| path.contains(&format!("/{secret}/")))
}

fn harm(hazard: Hazard) -> &'static str {
    match hazard {
        Hazard::Shell => "starts other programs",
        Hazard::FileDeletion => "deletes files",
        Hazard::Environment => "reads the environment",
        Hazard::Network => "uses the network",
        Hazard::Eval => "runs text as code",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forbidden_name_forbids_its_members_and_nothing_that_merely_looks_like_it() {
        assert!(is_under("subprocess.run", "subprocess", LanguageId::Python));
        assert!(is_under(r"\ExEc", "exec", LanguageId::Php));
        assert!(!is_under("evaluate", "eval", LanguageId::Python));
        assert!(!is_under("Eval", "eval", LanguageId::Python));
        assert!(!is_under("http-status.OK", "http", LanguageId::JavaScript));
    }

    #[test]
    fn credential_paths_match_whole_parts() {
        for path in ["~/.ssh/config", r"C:\me\.aws\credentials", "/etc/./shadow", ".env.local"] {
            assert!(credential_path_in(path).is_some(), "{path}");
        }
        for text in ["cannot read the .env file", "host.ssh", ".environment", "/etc/hosts"] {
            assert_eq!(credential_path_in(text), None, "{text}");
        }
    }
}
