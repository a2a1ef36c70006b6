"""Claims as tests. Turn it on with ``pytest -p checks.pytest_plugin``: installing the package does not."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from checks.execution.settings import Budget, Settings
from theory.errors import InputError

_SETTINGS = pytest.StashKey[Settings]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("claim_files", "Glob patterns of claim files.", "args", ["claims.toml", "*.claims.toml"])
    group, usual = parser.getgroup("checks", "claim files"), Settings()
    group.addoption(
        "--checks-budget", default=str(usual.budget), choices=list(map(str, Budget)), help="How much to try."
    )
    group.addoption("--checks-seed", type=int, default=usual.seed, help="The seed of every random number.")
    group.addoption(
        "--checks-alpha", type=float, default=usual.alpha, help="The chance of a false alarm in a file."
    )
    group.addoption("--checks-device", default=usual.device, help="auto, cpu or cuda.")


def pytest_configure(config: pytest.Config) -> None:
    option = config.option
    try:
        config.stash[_SETTINGS] = Settings(
            budget=Budget(option.checks_budget),
            seed=option.checks_seed,
            alpha=option.checks_alpha,
            device=option.checks_device,
        )
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


@pytest.fixture
def checks_settings(request: pytest.FixtureRequest) -> Settings:
    """What the --checks options chose, to pass to ``assert_holds``."""
    return request.config.stash[_SETTINGS]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "ClaimFile | None":
    """A TOML file named on the command line is a claim file whatever its name."""
    named = file_path.suffix == ".toml" and parent.session.isinitpath(file_path)
    if named or any(file_path.match(pattern) for pattern in parent.config.getini("claim_files")):
        return ClaimFile.from_parent(parent, path=file_path)
    return None


class ClaimFile(pytest.File):
    def collect(self) -> Iterator["ClaimTest"]:
        from checks.own.claim_files import load_claims

        try:
            claims = load_claims(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        return (
            ClaimTest.from_parent(
                self,
                name=claim.id,
            )
            for claim in claims
        )


class ClaimTest(pytest.Item):
    def runtest(self) -> None:
        from checks.run.assertions import require_pass
        from checks.run.runner import verify

        require_pass(verify(self.name, claims=self.path, settings=self.config.stash[_SETTINGS])[self.name])

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if excinfo.errisinstance((AssertionError, InputError)):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
