import sys

import pytest

from tests.support.month import FAULTS, live


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit the writes of a running process")
def test_days_full_of_faults_lose_double_and_misdate_nothing(tmp_path, influx, test_data):
    recording = (test_data / "speech" / "fleurs-en-001.ogg").read_bytes()
    with live(tmp_path, influx, recording, days=len(FAULTS), seed=1) as life:
        assert {name: count for name, count in life.verdict().items() if count} == {}
        assert life.faults.keys() == set(FAULTS)
