from tests.support.in_process import shown


async def test_a_result_has_its_link_into_obsidian(owner, write):
    write({"Trips/Q&A ü.md": "We saw a pelican."})
    [results] = await owner.command("/search_obsidian pelican")
    assert f"obsidian://open?vault={owner.vault.name}&file=Trips%2FQ%26A%20%C3%BC" in shown(results)
