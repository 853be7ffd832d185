import shutil

import pytest

from services.core import DaywardError
from services.core.credentials import mask
from tests.work.conftest import Repository


async def test_only_changed_files_are_read_again(worker, repository):
    assert await worker.job("code_sync") == "0 processed, 0 skipped, 0 deleted."
    repository.commit({"pay.py": "def charge_card(): ...", "old.py": "walrus", "dir/żółw x.py": "turtle"})
    assert await worker.job("code_sync") == "3 processed, 0 skipped, 0 deleted."
    (repository.top / "old.py").unlink()
    repository.commit({"pay.py": "def refund_card(): ..."})
    worker.restart()
    assert await worker.job("code_sync") == "1 processed, 1 skipped, 1 deleted."
    assert await worker.use("search_code", query="refund_card") == "[api/pay.py]\ndef refund_card(): ..."
    assert await worker.use("search_code", query="walrus") == "No code was found."
    assert await worker.use("read_work_item", key="api/dir/żółw x.py") == "turtle"


async def test_ignored_secret_and_personal_files_are_left_out(worker, repository, tmp_path):
    left_out = [".env", "app/.env.production", "deploy/Server.PEM", "secrets/db.txt", "secrets.yaml"]
    left_out += ["build/out.js", "package-lock.json", "node_modules/a/b.js", "diary/2027-01-01.md"]
    (tmp_path / "outside.txt").write_text("pelican")
    (repository.top / "link.txt").symlink_to(tmp_path / "outside.txt")
    files = {"image.bin": "pelican\0", "big.txt": "pelican " * 30_000, ".gitignore": "build/"}
    files |= {"settings.py": f'NAME = "pelican"\nKEY = "{"AKIA" + "Q" * 16}"'}
    repository.commit(files | dict.fromkeys(left_out, "pelican"))
    (repository.top / "untracked.py").write_text("pelican")
    worker.restart(VAULT_PATH=str(repository.top / "diary"))
    await worker.job("code_sync")
    assert await worker.visible_to("code:api", "pelican") == {"api/settings.py"}
    assert (await worker.use("read_work_item", key="api/settings.py")).endswith('KEY = "[secret]"')
    for name in [*left_out, "link.txt", "../outside.txt", "untracked.py"]:
        with pytest.raises(DaywardError, match="There is no"):
            await worker.use("read_work_item", key=f"api/{name}")


async def test_a_missing_repository_keeps_its_files_and_stops_no_other(worker, repository, tmp_path):
    web = Repository(tmp_path / "web")
    repository.commit({"a.py": "pelican"})
    worker.restart(CODE_REPOSITORIES=f"{repository.top}/, {web.top}")
    await worker.job("code_sync")
    shutil.rmtree(repository.top)
    web.commit({"b.py": "pelican"})
    assert "Check CODE_REPOSITORIES" in await worker.job("code_sync")
    assert await worker.visible_to("code:api", "pelican") == {"api/a.py"}
    assert await worker.visible_to("code:web", "pelican") == {"web/b.py"}
    worker.restart(CODE_REPOSITORIES=str(web.top))
    assert await worker.job("code_sync") == "0 processed, 1 skipped, 1 deleted."


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("postgres://app:s3cret@db/x", "postgres://[secret]@db/x"),
        ('"api_key": "abcd1234efgh"', '"api_key": "[secret]"'),
        (f"export T=glpat-{'a' * 20}", "export T=[secret]"),
        ("a\n-----BEGIN RSA PRIVATE KEY-----\nxx\n-----END RSA PRIVATE KEY-----\nb", "a\n[secret]\nb"),
        (f"secret={'a1' * 200} next", "secret=[secret] next"),
        ('password    = "hunter2222"', 'password    = "[secret]"'),
        ('token := "abcd1234efgh"', 'token := "[secret]"'),
        ("'secret' => 'abcd1234efgh',", "'secret' => '[secret]',"),
        ("Authorization: Basic dXNlcjpodW50ZXIyMjIy", "Authorization: Basic [secret]"),
        ("Basic internationalisation is done", None),
        ("token = read_token_v2(path)", None),
        ("password: str = form.password", None),
        ("https://example.org:8080/a@b and task-based-scheduling-of-work", None),
    ],
)
def test_credentials_are_masked_and_code_is_not(text, masked):
    assert mask(text) == (masked or text)
