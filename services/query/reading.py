"""The tables for an assistant outside Dayward, under the same rules as `query_life`."""

from services.core import Clock, Trust
from services.core.life_context import LifeContextService
from services.query.outline import describe_tables
from services.query.wording import for_model


async def tables_as_text(life_context: LifeContextService, clock: Clock) -> str:
    return describe_tables(await life_context.outline(), clock.today())


async def query_as_text(life_context: LifeContextService, sql: str) -> tuple[str, Trust]:
    """Raises DaywardError with advice."""
    result = await life_context.query(sql)
    return for_model(result), result.trust
