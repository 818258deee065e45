from pathlib import Path

import pytest


@pytest.fixture
def project(tmp_path):
    """Makes a project from paths and their contents. A `Path` as content makes a link."""
    root = tmp_path / "root"
    root.mkdir()

    def make(files):
        for name, content in files.items():
            file = root / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                file.symlink_to(content)
            else:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return root

    return make
