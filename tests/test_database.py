import threading
import time

from services.core import Database


def test_a_write_queues_behind_another_threads_and_needs_no_polling(tmp_path):
    db, has_begun = Database(tmp_path / "dayward.db"), threading.Event()
    db.execute("PRAGMA busy_timeout = 0")

    def write_slowly():
        with db.transaction():
            db.set_state("last", "import")
            has_begun.set()
            time.sleep(0.05)
        db.close()

    (thread := threading.Thread(target=write_slowly)).start()
    has_begun.wait()
    db.set_state("last", "message")
    thread.join()
    assert db.get_state("last") == "message"
    db.close()
