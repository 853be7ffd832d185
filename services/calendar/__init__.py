"""The owner's calendars: ICS files and addresses, CalDAV, and Apple's."""
