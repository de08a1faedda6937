import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("scenario", ["files", "partitions"])
def test_a_kill_leaves_the_old_state_or_the_new(tmp_path, scenario):
    program = Path(__file__).parents[1] / "state_crashes.py"
    output = subprocess.check_output([sys.executable, program, scenario, tmp_path], timeout=300)
    outcomes = json.loads(output)
    assert [outcome["status"] for outcome in outcomes] == [-signal.SIGKILL] * 50
    seen = {(outcome["in_write"], outcome["state"]) for outcome in outcomes}
    assert seen == {(False, "old"), (True, "old"), (False, "new")}
