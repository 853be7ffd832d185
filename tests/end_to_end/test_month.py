import sys

import pytest

from tests.support.month import FAULTS, STORAGE_FAULTS, live


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit the writes of a running process")
@pytest.mark.parametrize("faults", [FAULTS, STORAGE_FAULTS], ids=["outages", "storage"])
def test_days_full_of_faults_lose_double_and_misdate_nothing(tmp_path, influx, test_data, faults):
    recording = (test_data / "speech" / "fleurs-en-001.ogg").read_bytes()
    with live(tmp_path, influx, recording, days=len(faults), seed=1, faults=faults) as life:
        assert {name: count for name, count in life.verdict().items() if count} == {}
        assert life.faults.keys() == set(faults)
