from services.work.items import WorkItem
from tests.support.in_process import Owner


async def test_a_source_that_is_unset_leaves_search(tmp_path, driven_time):
    jira = {"JIRA_URL": "https://jira.invalid", "JIRA_API_TOKEN": "token"}
    owner = Owner(tmp_path, driven_time, **jira)
    plain = dict.fromkeys(("stamp", "title", "url", "status", "audience"), "x")
    owner.app.work_items.put(
        "jira", WorkItem(key="PAY-1", text="Zebrafish", updated=owner.app.clock.now(), **plain)
    )
    assert await owner.app.index.find("zebrafish")
    index = owner.restart(**dict.fromkeys(jira, "")).index
    assert await index.search("zebrafish") == [] and await index.find("zebrafish") == []
    await index.refresh()
    assert (await index.check()).startswith("0 passages")
    assert await owner.restart(**jira).index.find("zebrafish")
