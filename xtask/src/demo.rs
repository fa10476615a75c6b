use anyhow::Result;
use clap::ValueEnum;

use crate::shell::{self, Checked, command};
use crate::tools;

/// Run `quell find --fix` on a copy of an example project
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum, default_value_t = Example::Python)]
    example: Example,
}

#[derive(Clone, Copy, ValueEnum)]
enum Example {
    Python,
    #[value(alias = "js")]
    Javascript,
    Php,
}

pub fn run(args: Args) -> Result<()> {
    let quell = shell::build_quell("dev")?;
    let name = args.example.to_possible_value().expect("no example is hidden");
    let copy = shell::root().join("target/demo").join(name.get_name());
    shell::copy_folder(&shell::root().join("examples").join(name.get_name()), &copy)?;
    let in_copy =
        |program: &str, args: &[&str]| command(program).args(args).current_dir(&copy).run();
    in_copy("git", &["init", "--quiet"])?;
    in_copy("git", &["add", "."])?;
    match args.example {
        Example::Python => tools::python_packages()?,
        Example::Javascript => {
            tools::npm_packages()?;
            command("ln")
                .arg("-s")
                .arg(shell::tools().join("node/node_modules"))
                .arg(&copy)
                .run()?;
        }
        Example::Php => {
            tools::debian_packages()?;
            in_copy("composer", &["dump-autoload", "--dev", "--quiet"])?;
        }
    }
    println!("$ quell find --fix\n");
    command(quell).args(["find", "--fix"]).current_dir(&copy).run()?;
    println!("\nThe copy with its new tests is in {}", copy.display());
    Ok(())
}
