from assistant.tool import Effect, Outcome, Skill, Tool
from assistant.transcript import mark_foreign
from services.charts.drawing import ChartDrawer
from services.charts.kinds import PlotKind
from services.core import Clock, DaywardError, Trust, literal
from services.core.life_context import LifeContextService
from services.core.outbox import Button
from services.query.chart import plot_of, possible_plots
from services.query.wording import for_model, for_owner

SHOW_ACTION, DRAW_ACTION = "show_query", "draw_query"


def query_skill(life_context: LifeContextService, drawer: ChartDrawer, clock: Clock) -> Skill:
    async def query_life(sql: str, chart: PlotKind | None = None) -> Outcome:
        """DuckDB SELECT; causes are for analyse_effect. They see the rows: alias columns, answer briefly."""
        if chart:
            drawer.warm_up()
        result = await life_context.query(sql)
        text, shown, picture = for_model(result), for_owner(result, clock.today()), None
        if result.trust is Trust.FOREIGN:
            text = mark_foreign("query", text)
        if chart:
            try:
                plot = plot_of(result, chart)
                picture, shown = await drawer.draw(plot), f"_{literal(plot.caption or chart.capitalize())}_"
                text += "\n(The chart is sent.)"
            except DaywardError as error:
                text += f"\n({error})"
        offered = [kind for kind in possible_plots(result) if kind != chart]
        buttons = (
            (Button("Show the query", SHOW_ACTION, sql),),
            tuple(Button(kind.capitalize(), DRAW_ACTION, f"{kind} {sql}") for kind in offered),
        )
        return Outcome(
            text, result.trust, shown, file=picture, paths=result.paths, buttons=tuple(filter(None, buttons))
        )

    tool = Tool(
        query_life,
        Effect.READ,
        "Querying your data",
        always_loaded=True,
        keywords="sql count total average median how many statistics table heat map scatter bars",
        tables=life_context.outline,
    )
    return Skill("query", [tool])
