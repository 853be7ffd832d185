import json
import sys
from pathlib import Path

import pytest


@pytest.fixture
def library(tmp_path):
    """The entry for a real stdio server."""
    script = Path(__file__).with_name("library_server.py")
    return {"command": sys.executable, "args": [str(script)], "env": {"LOANS": str(tmp_path / "loans")}}


@pytest.fixture
async def configure(owner):
    def write(**servers):
        owner.app.mcp.path.write_text(json.dumps({"mcpServers": servers}))
        owner.app.mcp.path.chmod(0o600)

    yield write
    await owner.app.mcp.close()
