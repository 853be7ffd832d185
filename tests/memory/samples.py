HEADER = (
    "| id | statement | category | confidence | first_seen | last_seen | sources | status | notes |\n"
    "| --- | --- | --- | --- | --- | --- | --- | --- | --- |\n"
)

UNTIDY = f"""---
# a comment of mine
consolidation_type: persistent
last_updated: 2025-10-15
---
Prose above the first heading | with a pipe.

## Zdrowie i Samopoczucie

{HEADER}| z-1 |   Biega rano   | sport | 0.9 | 2025-01-02 | 2025-03-04 | [[a]] | active | moja uwaga |
|  | Nie pije kawy |  |  |  |  |  |  |  |
- a bullet under the table

```
{HEADER}| x | An example in code | | | | | | | |
```

## Zakupy

| item | price |
|---|---|
| milk | 4 |

## Zdrowie i Samopoczucie

{HEADER}| z-1 | Mieszka w Porto | dom |  | 2025-01-02 | 2025-03-04 |  | active | |"""
