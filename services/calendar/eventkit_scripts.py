"""Fixed JXA scripts. Each takes one JSON argument and prints JSON.

A time is Unix seconds, and a whole day is [year, month, day], so that no locale can misread either.
"""

_SHARED = """
ObjC.import('EventKit');
const EVENTS = 0, REMINDERS = 1, UNASKED = 0, FULL = 3, THIS_EVENT = 0, CANCELLED = 3, FREE = 1, DECLINED = 3;
const text = value => ObjC.unwrap(value) || '';
const list = array => ObjC.unwrap(array) || [];
const seconds = date => Number(date.timeIntervalSince1970);
const status = kind => Number($.EKEventStore.authorizationStatusForEntityType(kind));

function toDate(time) {
  const at = Array.isArray(time) ? new Date(time[0], time[1] - 1, time[2]).getTime() / 1000 : time;
  return $.NSDate.dateWithTimeIntervalSince1970(at);
}
function toDay(at) {
  const date = new Date(at * 1000);
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()];
}
function waitFor(done) {
  for (let tenths = 0; tenths < 200 && !done(); tenths++) {
    $.NSRunLoop.currentRunLoop.runUntilDate($.NSDate.dateWithTimeIntervalSinceNow(0.01));
    delay(0.09);
  }
}
function withStore(kind, argv, work) {
  if (status(kind) === UNASKED) {
    const asker = $.EKEventStore.alloc.init, answered = (granted, error) => {};
    if (!asker.respondsToSelector('requestFullAccessToEventsWithCompletion:'))
      asker.requestAccessToEntityTypeCompletion(kind, answered);
    else if (kind === EVENTS) asker.requestFullAccessToEventsWithCompletion(answered);
    else asker.requestFullAccessToRemindersWithCompletion(answered);
    waitFor(() => status(kind) !== UNASKED);
  }
  // Without full access every calendar looks empty.
  if (status(kind) !== FULL) return JSON.stringify({status: status(kind)});
  return JSON.stringify({status: FULL, result: work($.EKEventStore.alloc.init, JSON.parse(argv[0]))});
}
function between(store, from, to) {
  const wanted = store.predicateForEventsWithStartDateEndDateCalendars(toDate(from), toDate(to), $());
  return list(store.eventsMatchingPredicate(wanted));
}
function describe(event) {
  const start = seconds(event.startDate), end = seconds(event.endDate);
  return {
    id: text(event.eventIdentifier), title: text(event.title), location: text(event.location),
    calendar: text(event.calendar.title),
    start: event.isAllDay ? toDay(start) : start, end: event.isAllDay ? toDay(Math.max(start, end - 1)) : end,
    recurs: Boolean(event.hasRecurrenceRules || event.isDetached), invitees: Boolean(event.hasAttendees),
    invited: event.organizer.isNil() ? Boolean(event.hasAttendees) : !event.organizer.isCurrentUser,
    busy: Number(event.availability) !== FREE,
  };
}
"""

READ_EVENTS = (
    _SHARED
    + """
function run(argv) {
  const declined = person => person.isCurrentUser && Number(person.participantStatus) === DECLINED;
  return withStore(EVENTS, argv, (store, request) => between(store, request.from, request.to)
    .filter(event => Number(event.status) !== CANCELLED && !list(event.attendees).some(declined))
    .map(describe));
}
"""
)

READ_REMINDERS = (
    _SHARED
    + """
function run(argv) {
  return withStore(REMINDERS, argv, (store, request) => {
    let found = null;
    const wanted = store.predicateForIncompleteRemindersWithDueDateStartingEndingCalendars(
      toDate(request.from), toDate(request.to), $());
    store.fetchRemindersMatchingPredicateCompletion(wanted, reminders => { found = list(reminders); });
    waitFor(() => found !== null);
    if (found === null) throw new Error('Reminders did not answer');
    return found.filter(reminder => !reminder.dueDateComponents.isNil()).map(reminder => {
      // An hour that is not set reads as the largest integer.
      const parts = reminder.dueDateComponents, dateOnly = Number(parts.hour) > 24;
      const due = dateOnly ? [parts.year, parts.month, parts.day].map(Number)
        : seconds($.NSCalendar.currentCalendar.dateFromComponents(parts));
      return {id: text(reminder.calendarItemIdentifier), title: text(reminder.title),
        calendar: text(reminder.calendar.title), start: due, end: due, busy: false};
    });
  });
}
"""
)

WRITE_EVENT = (
    _SHARED
    + """
function find(store, wanted) {
  const at = seconds(toDate(wanted.start));
  return between(store, at - 86400, at + 86400).find(event =>
    text(event.eventIdentifier) === wanted.id && String(describe(event).start) === String(wanted.start));
}
function make(store, made) {
  const event = $.EKEvent.eventWithEventStore(store);
  const calendar = !made.calendar ? store.defaultCalendarForNewEvents
    : list(store.calendarsForEntityType(EVENTS)).find(each =>
        each.allowsContentModifications && text(each.title).toLowerCase() === made.calendar.toLowerCase());
  if (!calendar || calendar.isNil()) return null;
  event.calendar = calendar;
  event.title = made.title;
  if (made.location) event.location = made.location;
  if (made.notes) event.notes = made.notes;
  (made.alarms || []).forEach(offset => event.addAlarm($.EKAlarm.alarmWithRelativeOffset(offset)));
  return event;
}
function run(argv) {
  return withStore(EVENTS, argv, (store, request) => {
    const event = request.find ? find(store, request.find) : make(store, request.make);
    if (!event) return {fault: request.find ? 'gone' : 'no calendar'};
    const before = request.find && Object.assign(describe(event), {
      notes: text(event.notes), alarms: list(event.alarms).map(alarm => Number(alarm.relativeOffset))});
    if (!request.times)
      return store.removeEventSpanError(event, THIS_EVENT, $()) ? {before} : {fault: 'refused'};
    event.allDay = Array.isArray(request.times.start);
    event.startDate = toDate(request.times.start);
    event.endDate = toDate(request.times.end);
    if (!store.saveEventSpanError(event, THIS_EVENT, $())) return {fault: 'refused'};
    return {before, after: describe(event)};
  });
}
"""
)

EVENTS_ACCESS = (
    _SHARED
    + """
function run() {
  return withStore(EVENTS, ['null'], () => null);
}"""
)
"""Asks for access if nobody has yet, and prints only the status."""
CALENDAR_NAMES = 'tell application "Calendar" to get name of calendars'
