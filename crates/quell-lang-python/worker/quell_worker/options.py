"""Turns off the few pytest options that would get in the way, and leaves the rest as they are."""

import os
from collections.abc import Iterator

import pytest

NEUTRAL: dict[str, object] = {
    # Stopping early, or choosing tests by an earlier run.
    "maxfail": 0,
    "lf": False,
    "failedfirst": False,
    "newfirst": False,
    "stepwise": False,
    "stepwise_skip": False,
    "testmon": False,
    "reruns": 0,
    "continue_on_collection_errors": True,
    # Waiting for a person.
    "usepdb": False,
    "trace": False,
    "looponfail": False,
    # Other processes.
    "numprocesses": 0,
    "dist": "no",
    "distload": False,
    "tx": [],
    "forked": False,
    # Random order.
    "randomly_reorganize": False,
    "random_order_enabled": False,
    "random_order_bucket": "default:none",
    "random_order_seed": "default:0",
    # Coverage and reports, which are written into the project.
    "no_cov": True,
    "cov_source": [],
    "xmlpath": None,
    "htmlpath": None,
    "json_report": False,
    "report_log": None,
    "allure_report_dir": None,
    "log_file": os.devnull,
}


def arguments(temp: str) -> list[str]:
    return [
        f"--basetemp={os.path.join(temp, 'pytest')}",
        f"--override-ini=cache_dir={os.path.join(temp, 'pytest-cache')}",
        # The folder is missing until the first test has been written.
        "-Wignore:No files were found in testpaths",
        "--tb=no",
        "-q",
    ]


def _neutralise(options: object) -> None:
    for name, value in NEUTRAL.items():
        if hasattr(options, name):
            setattr(options, name, value)


class NeutralOptions:
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Iterator[None]:
        _neutralise(early_config.known_args_namespace)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Iterator[None]:
        _neutralise(config.option)
        yield
