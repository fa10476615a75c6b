"""What Quell said about the project at the start."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Project:
    root: str
    temp: str
    #: The dotted name of each source file.
    modules: dict[str, str]
    #: The user's own arguments for pytest.
    arguments: list[str]

    def absolute(self, path: str) -> str:
        return os.path.join(self.root, path)

    def real(self, path: str) -> str:
        return os.path.realpath(self.absolute(path))

    def relative(self, path: str) -> str:
        return path.removeprefix(os.path.join(self.root, ""))

    def owns(self, path: str) -> bool:
        return path.startswith(os.path.join(self.root, "")) and "/site-packages/" not in path
