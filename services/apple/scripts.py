"""The fixed scripts. All but the first two are JavaScript for Automation, and answer in JSON."""

SEND_MESSAGE = """on run argv
    set theAddress to item 1 of argv
    set theText to item 2 of argv
    tell application "Messages"
        set theAccount to first account whose service type = iMessage and enabled is true
        send theText to participant theAddress of theAccount
    end tell
end run"""

NOTIFY = """on run argv
    display notification (item 2 of argv) with title (item 1 of argv)
end run"""

# Each property is fetched for all items at once, as every request to an app is slow.
LIST_CONTACTS = """function run() {
    const people = Application("Contacts").people;
    const nicknames = people.nickname(), phones = people.phones.value(), emails = people.emails.value();
    return JSON.stringify(people.name().map((name, i) =>
        ({name: name || "", nickname: nicknames[i] || "",
          phones: phones[i].filter(Boolean), emails: emails[i].filter(Boolean)})));
}"""

SEND_MAIL = """function run([address, subject, content]) {
    const mail = Application("Mail");
    const message = mail.OutgoingMessage({subject, content, visible: false});
    mail.outgoingMessages.push(message);
    message.toRecipients.push(mail.ToRecipient({address}));
    return JSON.stringify(message.send());
}"""

SEARCH_MAIL = """function run([words, most, characters]) {
    const inbox = Application("Mail").inbox.messages;
    const subjects = inbox.subject(), senders = inbox.sender(), dates = inbox.dateReceived();
    const found = subjects.map((subject, i) => i)
        .filter(i => `${subjects[i]} ${senders[i]}`.toLowerCase().includes(words.toLowerCase()))
        .sort((a, b) => dates[b] - dates[a]);
    return JSON.stringify({total: found.length, items: found.slice(0, Number(most)).map(i =>
        ({title: subjects[i] || "", sender: senders[i] || "", at: dates[i],
          text: (inbox[i].content() || "").slice(0, Number(characters))}))});
}"""

SEARCH_NOTES = """function run([words, most, characters]) {
    const notes = Application("Notes").notes;
    const names = notes.name(), texts = notes.plaintext(), dates = notes.modificationDate();
    const found = names.map((name, i) => i)
        .filter(i => `${names[i]} ${texts[i] || ""}`.toLowerCase().includes(words.toLowerCase()))
        .sort((a, b) => dates[b] - dates[a]);
    return JSON.stringify({total: found.length, items: found.slice(0, Number(most)).map(i =>
        ({title: names[i] || "", at: dates[i], text: (texts[i] || "").slice(0, Number(characters))}))});
}"""

ADD_NOTE = """function run([body]) {
    const app = Application("Notes"), note = app.Note({body});
    app.defaultAccount.defaultFolder.notes.push(note);
    return JSON.stringify(note.id());
}"""

DELETE_NOTE = """function run([id]) {
    const app = Application("Notes"), note = app.notes.byId(id);
    if (note.exists()) app.delete(note);
    return "null";
}"""

# Reminders gives a date without a time as midnight with no alarm.
LIST_REMINDERS = """function run() {
    const dueOf = (at, alarm) => at && !alarm && at.getHours() + at.getMinutes() === 0
        ? {day: new Date(Date.UTC(at.getFullYear(), at.getMonth(), at.getDate()))} : {at};
    return JSON.stringify(Application("Reminders").lists().flatMap(list => {
        const open = list.reminders.whose({completed: false}), list_name = list.name();
        const ids = open.id(), dues = open.dueDate(), alarms = open.remindMeDate();
        return open.name().map((title, i) => ({id: ids[i], title, list_name, ...dueOf(dues[i], alarms[i])}));
    }));
}"""

# Dates are built from numbers: text would be read in the Mac's own date format.
ADD_REMINDER = """function run([name, listName, ...due]) {
    const app = Application("Reminders"), [first, month, day] = due.map(Number), properties = {name};
    if (due.length === 3) properties.alldayDueDate = new Date(first, month - 1, day);
    if (due.length === 1) properties.dueDate = properties.remindMeDate = new Date(first * 1000);
    const list = listName ? app.lists.byName(listName) : app.defaultList();
    const reminder = app.Reminder(properties);
    list.reminders.push(reminder);
    return JSON.stringify(reminder.id());
}"""

COMPLETE_REMINDER = """function run([id, completed]) {
    Application("Reminders").reminders.byId(id).completed = completed === "true";
    return "null";
}"""

DELETE_REMINDER = """function run([id]) {
    const app = Application("Reminders"), reminder = app.reminders.byId(id);
    if (reminder.exists()) app.delete(reminder);
    return "null";
}"""

SAFARI_PAGE = """function run([characters]) {
    const safari = Application("Safari");
    if (!safari.running() || !safari.documents.length) return "null";
    const page = safari.documents[0];
    const text = (page.text() || "").slice(0, Number(characters));
    return JSON.stringify({title: page.name() || "", url: page.url() || "", text});
}"""

REVEAL = """function run([path]) {
    const finder = Application("Finder");
    finder.reveal(Path(path));
    finder.activate();
    return "null";
}"""

# Counting needs the same permission as acting; asking for an app's name or version needs none.
COUNT = """function run([app, things]) {
    return JSON.stringify(Application(app)[things].length);
}"""
