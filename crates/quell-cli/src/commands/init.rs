use anyhow::Result;
use quell_core::LanguageId;
use quell_engine::init::{self, Change, Integration};
use quell_engine::{Detected, Project};
use quell_report::sanitize;
use quell_report::style::{BAD, GOOD, STRONG, count, paint};

use crate::exit::Exit;
use crate::findings_report::repository_of;
use crate::flags::Shared;
use crate::{output, project};

const NEXT_STEPS: &str = "
Next:
  quell find                See which rules no test pins; it changes nothing
  quell init --workflow     Gate pull requests on GitHub
  quell init --pre-commit   Gate commits
  quell init --hook --mcp   Guard Claude Code, and give it Quell's tools
";

/// Show what Quell detects here, and add it to CI, git hooks or a coding agent
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("adds_workflow").args(["workflow", "all"]).multiple(true))]
pub struct Args {
    /// Add a GitHub workflow that gates pull requests
    #[arg(long)]
    workflow: bool,
    /// The git URL that the workflow installs Quell from [default: the repository variable QUELL_GIT_URL]
    #[arg(long, value_name = "URL", requires = "adds_workflow")]
    from: Option<String>,
    /// Add a pre-commit hook that gates commits
    #[arg(long)]
    pre_commit: bool,
    /// Add the Stop hook to Claude Code's settings
    #[arg(long)]
    hook: bool,
    /// Add the MCP server to .mcp.json
    #[arg(long)]
    mcp: bool,
    /// Add all four
    #[arg(long)]
    all: bool,
}

pub fn run(args: Args, shared: &Shared) -> Result<Exit> {
    let (project, _) = project::open(&[], shared)?;
    let offers = [
        (args.workflow, Integration::Workflow { source: args.from }),
        (args.pre_commit, Integration::PreCommit),
        (args.hook, Integration::AgentHook),
        (args.mcp, Integration::Mcp),
    ];
    let wanted = offers.into_iter().filter(|(is_wanted, _)| *is_wanted || args.all);
    let wanted: Vec<_> = wanted.map(|(_, integration)| integration).collect();
    let changes = init::add(repository_of(project.root()), &wanted)?;
    let changes: String = wanted.iter().zip(changes).map(describe_change).collect();
    let ending = if wanted.is_empty() { NEXT_STEPS.to_owned() } else { format!("\n{changes}") };
    output::text(&(overview(&project) + &ending))?;
    Ok(Exit::Success)
}

fn overview(project: &Project) -> String {
    let row = |name, text: &str| format!("{} {}\n", paint(STRONG, name), sanitize::line(text));
    let packages = project.detect();
    let mut text = row("Project:", &project.root().to_string_lossy());
    text += &row("Sandbox:", &quell_engine::sandbox_level());
    if packages.is_empty() {
        text += "No Python, JavaScript, TypeScript or PHP source was found.\n";
    }
    text + &packages.iter().map(describe_package).collect::<String>()
}

fn describe_package(found: &Detected) -> String {
    let (mark, runner) = match &found.runner {
        Ok(runner) => (paint(GOOD, '✔'), runner),
        Err(problem) => (paint(BAD, '✖'), problem),
    };
    let place =
        if found.package.is_empty() { String::new() } else { format!(" in {}", found.package) };
    let language = match found.language {
        LanguageId::Python => "Python",
        LanguageId::JavaScript => "JavaScript and TypeScript",
        LanguageId::Php => "PHP",
    };
    let files = count(found.source_files, "source file");
    let title = sanitize::line(&format!("{}{place}: {files}", language));
    format!("{mark} {title}\n{}", sanitize::block(runner, "    "))
}

fn describe_change((integration, change): (&Integration, Change)) -> String {
    let path = integration.path();
    let done = match change {
        Change::Created => format!("Created {path}\n"),
        Change::Extended => format!("Added Quell to {path}\n"),
        Change::Kept => return format!("{path} has Quell already\n"),
    };
    done + match integration {
        Integration::Workflow { source: None } => {
            "    Set the repository variable QUELL_GIT_URL to the git URL of Quell.\n"
        }
        Integration::PreCommit => "    Turn it on with `pre-commit install`.\n",
        _ => "",
    }
}
