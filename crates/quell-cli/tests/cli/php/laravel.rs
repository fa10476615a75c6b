use super::{assert_all, assert_caught, find, phpunit, project_loading};
use crate::support::Project;

const PATH: &str = "src/StoreGuestRequest.php";
const REQUEST: &str = "<?php
namespace Shop;

use Illuminate\\Foundation\\Http\\FormRequest;
use Illuminate\\Validation\\Rule;

class StoreGuestRequest extends FormRequest
{
    public function rules(): array
    {
        return [
            'name' => 'required|string|max:40',
            'hotel' => 'present|exists:hotels,id',
            'age' => ['integer', 'min:18'],
            'room' => ['string', Rule::in(['single', 'double'])],
        ];
    }
}
";

const TEST_CASE: &str = "<?php
namespace Tests;

abstract class TestCase extends \\Illuminate\\Foundation\\Testing\\TestCase
{
    public function createApplication()
    {
        $app = new \\Illuminate\\Foundation\\Application(dirname(__DIR__));
        $app->singleton('Illuminate\\Contracts\\Console\\Kernel', 'Illuminate\\Foundation\\Console\\Kernel');
        $app->singleton('Illuminate\\Contracts\\Debug\\ExceptionHandler', 'Illuminate\\Foundation\\Exceptions\\Handler');
        $app->make('Illuminate\\Contracts\\Console\\Kernel')->bootstrap();
        return $app;
    }
}
";

const APP_CONFIG: &str = "<?php return ['env' => 'testing', 'locale' => 'en', 'providers' => [
    Illuminate\\Filesystem\\FilesystemServiceProvider::class,
    Illuminate\\Cache\\CacheServiceProvider::class,
    Illuminate\\Translation\\TranslationServiceProvider::class,
    Illuminate\\Validation\\ValidationServiceProvider::class,
    Illuminate\\Testing\\ParallelTestingServiceProvider::class,
]];";

fn laravel(files: &[(&str, &str)]) -> Project {
    let loader = ("tests/load.php", "<?php require_once 'Illuminate/autoload.php';");
    project_loading(&[loader.0], &[&[loader, (PATH, REQUEST)], files].concat())
}

fn assert_each_rule_is_pinned(project: &Project) {
    phpunit(project).exits(0);
    assert_caught(project, PATH, "required|", "");
    assert_caught(project, PATH, "max:40", "max:41");
    assert_caught(project, PATH, "min:18", "min:19");
    assert_caught(project, PATH, ", Rule::in(['single', 'double'])", "");
}

#[test]
fn a_form_request_is_tested_with_no_application() {
    let project = laravel(&[]);
    assert_all(&find(&project, &["--fix"]), 4, "written");
    assert_each_rule_is_pinned(&project);
}

#[test]
fn an_application_is_booted_by_its_own_test_case_and_never_from_its_cached_config() {
    let cached = "bootstrap/cache/config.php";
    let project = laravel(&[
        ("artisan", ""),
        ("tests/TestCase.php", TEST_CASE),
        ("config/app.php", APP_CONFIG),
        (cached, "<?php exit('the cached config was read');"),
    ]);
    assert_all(&find(&project, &["--fix"]), 4, "written");
    assert_eq!(std::fs::read_dir(project.path("bootstrap/cache")).unwrap().count(), 1);
    let written = project.read("tests/StoreGuestRequestTest.php");
    assert!(
        written.contains("Validator::make(") && written.contains("function test_"),
        "{written}"
    );

    std::fs::remove_file(project.path(cached)).unwrap();
    assert_each_rule_is_pinned(&project);
}
