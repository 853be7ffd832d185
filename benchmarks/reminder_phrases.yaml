# Model-labelled and made up: no real person's phrases.
- phrase: "move the Friday meeting to room 2 at 2.30pm today"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "move the Friday meeting to room 2"
  times: [2027-03-10 14:30]
- phrase: "wensday 9am order a 2027 planner"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "order a 2027 planner"
  times: [2026-10-21 09:00]
- phrase: "in a quarter of an hour call Sam back"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "call Sam back"
  times: [2026-11-27 16:55]
- phrase: "Tuesday 5:15pm return the 3 day hire van"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "return the 3 day hire van"
  times: [2027-02-02 17:15]
- phrase: "oh and remind me to get a card for Dad on Friday at lunchtime"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "get a card for Dad"
  times: [2027-06-18 12:00]
- phrase: "buy Saturday Night Live tickets tomorrow at 11am"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "buy Saturday Night Live tickets"
  times: [2026-12-18 11:00]
- phrase: "on Wednesday, ask Jan about the March invoice"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "ask Jan about the March invoice"
  times: [2027-08-25 09:00]
- phrase: "2moro 5pm book cab"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "book cab"
  times: [2027-05-05 17:00]
- phrase: "before I forget, the dog needs his pill tonight at 7"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "the dog needs his pill"
  times: [2027-09-09 19:00]
- phrase: "25/2 at 4pm eye test"
  now: 2027-02-17 01:15
  zone: Europe/London
  text: "eye test"
  times: [2027-02-25 16:00]
- phrase: "take the morning pills every day at half 7 in the morning"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "take the morning pills"
  times: [2027-03-11 07:30, 2027-03-12 07:30, 2027-03-13 07:30]
- phrase: "last Friday of every month at noon write the month end summary"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "write the month end summary"
  times: [2026-10-30 12:00, 2026-11-27 12:00, 2026-12-25 12:00]
- phrase: "Tuesdays at 18:45 leave for the 7pm class"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "leave for the 7pm class"
  times: [2027-08-24 18:45, 2027-08-31 18:45, 2027-09-07 18:45]
- phrase: "ring the surgery tomorrow at 8am"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "ring the surgery"
  times: [2027-03-11 08:00]
- phrase: "take the chicken out of the freezer at 4"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "take the chicken out of the freezer"
  times: [2027-03-10 16:00]
- phrase: "in 20 mins check the oven"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "check the oven"
  times: [2027-03-10 11:40]
- phrase: "can you remind me on Friday to chase the plumber please"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "chase the plumber"
  times: [2027-03-12 09:00]
- phrase: "MOT due 14th April"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "MOT due"
  times: [2027-04-14 09:00]
- phrase: "half seven tomorrow morning put the recycling out"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "put the recycling out"
  times: [2027-03-11 07:30]
- phrase: "book a table for 6 tomorrow lunchtime"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "book a table for 6"
  times: [2027-03-11 12:00]
- phrase: "a week on Friday return the library books"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "return the library books"
  times: [2027-03-19 09:00]
- phrase: "call with Dana tomorrow 2pm EST"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "call with Dana"
  times: [2027-03-11 19:00]
- phrase: "buy the Sunday Times on Saturday at 6pm"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "buy the Sunday Times"
  times: [2027-03-13 18:00]
- phrase: "cancel the 30 day trial in a fortnight"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "cancel the 30 day trial"
  times: [2027-03-24 11:20]
- phrase: "pick up Alfie quarter past 3 this afternoon"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "pick up Alfie"
  times: [2027-03-10 15:15]
- phrase: "dentist thurs 2:30pm"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "dentist"
  times: [2026-10-22 14:30]
- phrase: "Remind me to move the car at 10"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "move the car"
  times: [2026-10-19 10:00]
- phrase: "tmrw 7am pack gym bag"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "pack gym bag"
  times: [2026-10-20 07:00]
- phrase: "hey don't forget to buy Halloween candy on Oct 29"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "buy Halloween candy"
  times: [2026-10-29 09:00]
- phrase: "send the Q3 numbers to Raj by end of day"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "send the Q3 numbers to Raj"
  times: [2026-10-19 17:00]
- phrase: "watch Monday Night Football tonight at 8:15"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "watch Monday Night Football"
  times: [2026-10-19 20:15]
- phrase: "in an hour and a half switch the laundry"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "switch the laundry"
  times: [2026-10-19 09:35]
- phrase: "webinar Oct 27 at 3pm London time"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "webinar"
  times: [2026-10-27 11:00]
- phrase: "pay the Visa bill at the end of the month"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "pay the Visa bill"
  times: [2026-10-31 09:00]
- phrase: "ask HR about my 401k wednesday afternoon"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "ask HR about my 401k"
  times: [2026-10-21 15:00]
- phrase: "tommorow at noon call grandma"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "call grandma"
  times: [2026-10-20 12:00]
- phrase: "follow up with the landlord next week"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "follow up with the landlord"
  times: [2026-10-26 09:00]
- phrase: "check Black Friday deals tonight"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "check Black Friday deals"
  times: [2026-11-27 21:00]
- phrase: "pizza in 12 min"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "pizza"
  times: [2026-11-27 16:52]
- phrase: "call the insurance people, remind me Monday at 9:30am"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "call the insurance people"
  times: [2026-11-30 09:30]
- phrase: "next Tuesday 11am vet for Biscuit"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "vet for Biscuit"
  times: [2026-12-01 11:00]
- phrase: "Dec 3rd at 5 p.m. submit the grant report"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "submit the grant report"
  times: [2026-12-03 17:00]
- phrase: "get milk from 7-Eleven at 6pm"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "get milk from 7-Eleven"
  times: [2026-11-27 18:00]
- phrase: "tickets go on sale Monday 10am ET"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "tickets go on sale"
  times: [2026-11-30 07:00]
- phrase: "put up the lights this weekend"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "put up the lights"
  times: [2026-11-28 09:00]
- phrase: "in 3 days water the orchid"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "water the orchid"
  times: [2026-11-30 16:40]
- phrase: "sunday nite charge the kids ipads"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "charge the kids ipads"
  times: [2026-11-29 21:00]
- phrase: "renew passport in 6 months"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "renew passport"
  times: [2027-05-27 16:40]
- phrase: "pls remind me to text April tomorrow morning"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "text April"
  times: [2026-11-28 09:00]
- phrase: "sunscreen again in 2 hrs"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "sunscreen again"
  times: [2027-01-30 12:15]
- phrase: "rego is due on 12 Feb"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "rego is due"
  times: [2027-02-12 09:00]
- phrase: "first thing Monday email the school"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "email the school"
  times: [2027-02-01 09:00]
- phrase: "ring Mum Sunday at 9am UK time"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "ring Mum"
  times: [2027-01-31 20:00]
- phrase: "buy 2 bags of ice at 3:45pm"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "buy 2 bags of ice"
  times: [2027-01-30 15:45]
- phrase: "day after tomorrow drop off the dry cleaning"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "drop off the dry cleaning"
  times: [2027-02-01 09:00]
- phrase: "this evening marinate the lamb"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "marinate the lamb"
  times: [2027-01-30 18:00]
- phrase: "on the 5th pay the electrician $240"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "pay the electrician $240"
  times: [2027-02-05 09:00]
- phrase: "set a reminder for Wed 3 Feb at 14:00 to collect my glasses"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "collect my glasses"
  times: [2027-02-03 14:00]
- phrase: "start looking at flights in March"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "start looking at flights"
  times: [2027-03-01 09:00]
- phrase: "midnight tonight lock in my fantasy team"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "lock in my fantasy team"
  times: [2027-01-31 00:00]
- phrase: "turn off the immersion in half an hour"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "turn off the immersion"
  times: [2027-06-15 20:00]
- phrase: "bring the forms 8.15am tomorrow"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "bring the forms"
  times: [2027-06-16 08:15]
- phrase: "could you remind me about Niamh's 40th on Saturday"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "Niamh's 40th"
  times: [2027-06-19 09:00]
- phrase: "book the 7:40 train to Cork tomorrow at 1pm"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "book the 7:40 train to Cork"
  times: [2027-06-16 13:00]
- phrase: "at 10pm take the washing in"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "take the washing in"
  times: [2027-06-15 22:00]
- phrase: "6:30am airport taxi"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "airport taxi"
  times: [2027-06-16 06:30]
- phrase: "two weeks from tomorrow chase the refund"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "chase the refund"
  times: [2027-06-30 09:00]
- phrase: "thrusday 4pm parent teacher meeting"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "parent teacher meeting"
  times: [2027-06-17 16:00]
- phrase: "send timesheet at the end of the week"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "send timesheet"
  times: [2027-06-18 09:00]
- phrase: "keynote starts 21 June 10am Pacific"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "keynote starts"
  times: [2027-06-21 18:00]
- phrase: "ten to nine tomorrow morning ring the creche"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "ring the creche"
  times: [2027-06-16 08:50]
- phrase: "wrap presents Dec 23 in the evening"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "wrap presents"
  times: [2026-12-23 18:00]
- phrase: "call Dr. May tomorrow at 10:45"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "call Dr. May"
  times: [2026-12-18 10:45]
- phrase: "45 minutes from now feed the meter"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "feed the meter"
  times: [2026-12-17 13:55]
- phrase: "Jan 4 cancel 24 Hour Fitness"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "cancel 24 Hour Fitness"
  times: [2027-01-04 09:00]
- phrase: "remember to thaw the ham sat morning"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "thaw the ham"
  times: [2026-12-19 09:00]
- phrase: "pick up Jo at 5:30"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "pick up Jo"
  times: [2026-12-17 17:30]
- phrase: "on 12/28 at 8am schedule oil change"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "schedule oil change"
  times: [2026-12-28 08:00]
- phrase: "tomorrow @ 3pm prep for my 1:1 with Sam"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "prep for my 1:1 with Sam"
  times: [2026-12-18 15:00]
- phrase: "remind me in 2 weeks that the warranty runs out"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "the warranty runs out"
  times: [2026-12-31 13:10]
- phrase: "next monday at 2pm order more checks thanks"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "order more checks"
  times: [2026-12-21 14:00]
- phrase: "join the vendor call tomorrow 16:00 CET"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "join the vendor call"
  times: [2026-12-18 09:00]
- phrase: "take the tree down on January 6th, 2027 at 10am"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "take the tree down"
  times: [2027-01-06 10:00]
- phrase: "tomorrow 07:15 take the laptop charger"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "take the laptop charger"
  times: [2027-08-23 07:15]
- phrase: "in 1h15m stop the dishwasher"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "stop the dishwasher"
  times: [2027-08-22 23:00]
- phrase: "2027-09-01 12:00 domain renewal"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "domain renewal"
  times: [2027-09-01 12:00]
- phrase: "move the Friday meeting, remind me tomorrow at 10am"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "move the Friday meeting"
  times: [2027-08-23 10:00]
- phrase: "buy night cream on Tuesday"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "buy night cream"
  times: [2027-08-24 09:00]
- phrase: "server maintenance Wednesday 22:00 UTC"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "server maintenance"
  times: [2027-08-26 00:00]
- phrase: "Please remind me to hand in the keys on the 31st of August at 11am"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "hand in the keys"
  times: [2027-08-31 11:00]
- phrase: "Friday at midnight submit the abstract"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "submit the abstract"
  times: [2027-08-28 00:00]
- phrase: "next month look into a new phone contract"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "look into a new phone contract"
  times: [2027-09-01 09:00]
- phrase: "in ten minutes go to bed"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "go to bed"
  times: [2027-08-22 21:55]
- phrase: "return 1984 to Felix on thursday evening"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "return 1984 to Felix"
  times: [2027-08-26 18:00]
- phrase: "pay electricity bill today 6 pm"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "pay electricity bill"
  times: [2027-05-04 18:00]
- phrase: "at 9 call the gas agency"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "call the gas agency"
  times: [2027-05-04 09:00]
- phrase: "this morning print the boarding pass"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "print the boarding pass"
  times: [2027-05-04 09:00]
- phrase: "interview Thursday 9am Singapore time"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "interview"
  times: [2027-05-06 06:30]
- phrase: "15 May Amma's birthday"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "Amma's birthday"
  times: [2027-05-15 09:00]
- phrase: "go to room 1130 at 2pm"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "go to room 1130"
  times: [2027-05-04 14:00]
- phrase: "tomorow evening pick up the tailoring"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "pick up the tailoring"
  times: [2027-05-05 18:00]
- phrase: "last Friday of June file the expense claims"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "file the expense claims"
  times: [2027-06-25 09:00]
- phrase: "in 48 hours do web check-in"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "do web check-in"
  times: [2027-05-06 06:50]
- phrase: "finish the weekly report Fri 4.30pm"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "finish the weekly report"
  times: [2027-05-07 16:30]
- phrase: "soak the dal tonight at 10"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "soak the dal"
  times: [2027-05-04 22:00]
- phrase: "book winter tires Oct 15"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "book winter tires"
  times: [2027-10-15 09:00]
- phrase: "hey can you remind me to grab the kids at 3:10"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "grab the kids"
  times: [2027-09-09 15:10]
- phrase: "record 60 Minutes on Sunday at 6:55pm"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "record 60 Minutes"
  times: [2027-09-12 18:55]
- phrase: "a week from Monday check on the permit"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "check on the permit"
  times: [2027-09-20 09:00]
- phrase: "530pm leave for hockey"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "leave for hockey"
  times: [2027-09-09 17:30]
- phrase: "in a year replace the smoke alarm batteries"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "replace the smoke alarm batteries"
  times: [2028-09-09 14:25]
- phrase: "tomorrow around 11am email Prof. Day about the second draft"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "email Prof. Day about the second draft"
  times: [2027-09-10 11:00]
- phrase: "Sept 20th 7pm condo board meeting"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "condo board meeting"
  times: [2027-09-20 19:00]
- phrase: "make overnight oats tomorrow night"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "make overnight oats"
  times: [2027-09-10 21:00]
- phrase: "dont forget to tip the movers saturday at 1pm"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "tip the movers"
  times: [2027-09-11 13:00]
- phrase: "at 8am ring in sick"
  now: 2027-02-17 01:15
  zone: Europe/London
  text: "ring in sick"
  times: [2027-02-17 08:00]
- phrase: "in 6 hours take 2 more paracetamol"
  now: 2027-02-17 01:15
  zone: Europe/London
  text: "take 2 more paracetamol"
  times: [2027-02-17 07:15]
- phrase: "Friday half past four in the afternoon collect the parcel"
  now: 2027-02-17 01:15
  zone: Europe/London
  text: "collect the parcel"
  times: [2027-02-19 16:30]
- phrase: "buy After Eights on Sat"
  now: 2027-02-17 01:15
  zone: Europe/London
  text: "buy After Eights"
  times: [2027-02-20 09:00]
- phrase: "today at midday top up the meter"
  now: 2027-02-17 01:15
  zone: Europe/London
  text: "top up the meter"
  times: [2027-02-17 12:00]
- phrase: "on the last day of February read the gas meter"
  now: 2027-02-17 01:15
  zone: Europe/London
  text: "read the gas meter"
  times: [2027-02-28 09:00]
- phrase: "book afternoon tea for Nan on 2nd March at 10.30am"
  now: 2027-02-17 01:15
  zone: Europe/London
  text: "book afternoon tea for Nan"
  times: [2027-03-02 10:30]
- phrase: "3 weeks today get the stitches checked, at 2pm"
  now: 2027-02-17 01:15
  zone: Europe/London
  text: "get the stitches checked"
  times: [2027-03-10 14:00]
- phrase: "bins out every Tuesday night"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "bins out"
  times: [2027-03-16 21:00, 2027-03-23 21:00, 2027-03-30 21:00]
- phrase: "antibiotics at 8am, 2pm and 8pm every day"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "antibiotics"
  times: [2027-03-10 14:00, 2027-03-10 20:00, 2027-03-11 08:00]
- phrase: "last working day of the month send invoices"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "send invoices"
  times: [2027-03-31 09:00, 2027-04-30 09:00, 2027-05-31 09:00]
- phrase: "every other Thursday at 7pm put the garden waste out"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "put the garden waste out"
  times: [2027-03-11 19:00, 2027-03-25 19:00, 2027-04-08 19:00]
- phrase: "stretch every hour between 9am and 5pm on weekdays"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "stretch"
  times: [2027-03-10 12:00, 2027-03-10 13:00, 2027-03-10 14:00]
- phrase: "Mondays and Wednesdays 3.15pm swimming kit"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "swimming kit"
  times: [2027-03-10 15:15, 2027-03-15 15:15, 2027-03-17 15:15]
- phrase: "every Friday 9am New York time team sync"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "team sync"
  times: [2027-03-12 14:00, 2027-03-19 13:00, 2027-03-26 13:00]
- phrase: "pay rent on the 1st of every month"
  now: 2027-03-10 11:20
  zone: Europe/London
  text: "pay rent"
  times: [2027-04-01 09:00, 2027-05-01 09:00, 2027-06-01 09:00]
- phrase: "take vitamin D every morning"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "take vitamin D"
  times: [2026-10-19 09:00, 2026-10-20 09:00, 2026-10-21 09:00]
- phrase: "gym mon wed fri 6am"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "gym"
  times: [2026-10-21 06:00, 2026-10-23 06:00, 2026-10-26 06:00]
- phrase: "first Tuesday of the month at 6:30pm PTA meeting"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "PTA meeting"
  times: [2026-11-03 18:30, 2026-12-01 18:30, 2027-01-05 18:30]
- phrase: "drink water every 2 hours from 8am to 8pm"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "drink water"
  times: [2026-10-19 10:00, 2026-10-19 12:00, 2026-10-19 14:00]
- phrase: "everyday at 10pm take 5mg melatonin"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "take 5mg melatonin"
  times: [2026-10-19 22:00, 2026-10-20 22:00, 2026-10-21 22:00]
- phrase: "every 3 days water the ferns"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "water the ferns"
  times: [2026-10-19 09:00, 2026-10-22 09:00, 2026-10-25 09:00]
- phrase: "submit timecard every friday at 4pm until Oct 30"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "submit timecard"
  times: [2026-10-23 16:00, 2026-10-30 16:00]
- phrase: "Remind me every year on March 3 about our anniversary"
  now: 2026-10-19 08:05
  zone: America/New_York
  text: "our anniversary"
  times: [2027-03-03 09:00, 2028-03-03 09:00, 2029-03-03 09:00]
- phrase: "feed the cat twice a day at 7am and 6pm"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "feed the cat"
  times: [2026-11-27 18:00, 2026-11-28 07:00, 2026-11-28 18:00]
- phrase: "on the last day of every month back up my photos"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "back up my photos"
  times: [2026-11-30 09:00, 2026-12-31 09:00, 2027-01-31 09:00]
- phrase: "weekdays 8:45am daily standup notes"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "daily standup notes"
  times: [2026-11-30 08:45, 2026-12-01 08:45, 2026-12-02 08:45]
- phrase: "every 30 mins baste the turkey"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "baste the turkey"
  times: [2026-11-27 17:10, 2026-11-27 17:40, 2026-11-27 18:10]
- phrase: "street sweeping 2nd and 4th Wednesday of each month 7:30am"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "street sweeping"
  times: [2026-12-09 07:30, 2026-12-23 07:30, 2027-01-13 07:30]
- phrase: "call Dad on Sundays at 5pm Eastern"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "call Dad"
  times: [2026-11-29 14:00, 2026-12-06 14:00, 2026-12-13 14:00]
- phrase: "1st and 15th of every month move $200 to savings"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  text: "move $200 to savings"
  times: [2026-12-01 09:00, 2026-12-15 09:00, 2027-01-01 09:00]
- phrase: "water the tomatoes every evening"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "water the tomatoes"
  times: [2027-01-30 18:00, 2027-01-31 18:00, 2027-02-01 18:00]
- phrase: "on the 31st of every month check the credit card"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "check the credit card"
  times: [2027-01-31 09:00, 2027-02-28 09:00, 2027-03-31 09:00]
- phrase: "every Sat and Sun at 8am walk Ollie"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "walk Ollie"
  times: [2027-01-31 08:00, 2027-02-06 08:00, 2027-02-07 08:00]
- phrase: "eye drops every 4 hours"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "eye drops"
  times: [2027-01-30 14:15, 2027-01-30 18:15, 2027-01-30 22:15]
- phrase: "fortnightly on Mondays pay the cleaner"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "pay the cleaner"
  times: [2027-02-01 09:00, 2027-02-15 09:00, 2027-03-01 09:00]
- phrase: "first working day of each month at 10am reconcile the accounts"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "reconcile the accounts"
  times: [2027-02-01 10:00, 2027-03-01 10:00, 2027-04-01 10:00]
- phrase: "Mon-Thu 7:20am pack lunches"
  now: 2027-01-30 10:15
  zone: Australia/Sydney
  text: "pack lunches"
  times: [2027-02-01 07:20, 2027-02-02 07:20, 2027-02-03 07:20]
- phrase: "every night at 11 plug in the car"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "plug in the car"
  times: [2027-06-15 23:00, 2027-06-16 23:00, 2027-06-17 23:00]
- phrase: "last Thursday of the month 7.30pm book club"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "book club"
  times: [2027-06-24 19:30, 2027-07-29 19:30, 2027-08-26 19:30]
- phrase: "physio exercises every morning and evening"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "physio exercises"
  times: [2027-06-16 09:00, 2027-06-16 18:00, 2027-06-17 09:00]
- phrase: "every weekday at lunchtime go for a 20 minute walk"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "go for a 20 minute walk"
  times: [2027-06-16 12:00, 2027-06-17 12:00, 2027-06-18 12:00]
- phrase: "feed next door's fish daily at 6pm for 2 days"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "feed next door's fish"
  times: [2027-06-16 18:00, 2027-06-17 18:00]
- phrase: "flea treatment every 4 weeks on Saturday"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "flea treatment"
  times: [2027-06-19 09:00, 2027-07-17 09:00, 2027-08-14 09:00]
- phrase: "evry wednesday 8pm sort out the 5-a-side teams"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  text: "sort out the 5-a-side teams"
  times: [2027-06-16 20:00, 2027-06-23 20:00, 2027-06-30 20:00]
- phrase: "check blood sugar daily at 7am, noon and 6pm"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "check blood sugar"
  times: [2026-12-17 18:00, 2026-12-18 07:00, 2026-12-18 12:00]
- phrase: "change the furnace filter every 3 months on the 10th"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "change the furnace filter"
  times: [2027-01-10 09:00, 2027-04-10 09:00, 2027-07-10 09:00]
- phrase: "tues and thurs every week at 4:15pm piano"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "piano"
  times: [2026-12-17 16:15, 2026-12-22 16:15, 2026-12-24 16:15]
- phrase: "last business day of every month at 3pm run payroll"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "run payroll"
  times: [2026-12-31 15:00, 2027-01-29 15:00, 2027-02-26 15:00]
- phrase: "look away from the screen every 20 minutes between 9am and 5pm Monday to Friday"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "look away from the screen"
  times: [2026-12-17 13:20, 2026-12-17 13:40, 2026-12-17 14:00]
- phrase: "move the elf every night until Dec 24"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "move the elf"
  times: [2026-12-17 21:00, 2026-12-18 21:00, 2026-12-19 21:00]
- phrase: "third Saturday of every month food bank shift"
  now: 2026-12-17 13:10
  zone: America/Chicago
  text: "food bank shift"
  times: [2026-12-19 09:00, 2027-01-16 09:00, 2027-02-20 09:00]
- phrase: "every workday 17:30 log my hours"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "log my hours"
  times: [2027-08-23 17:30, 2027-08-24 17:30, 2027-08-25 17:30]
- phrase: "every other day at 8am take iron"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "take iron"
  times: [2027-08-23 08:00, 2027-08-25 08:00, 2027-08-27 08:00]
- phrase: "at the end of every month export the bank statements"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "export the bank statements"
  times: [2027-08-31 09:00, 2027-09-30 09:00, 2027-10-31 09:00]
- phrase: "each Monday morning plan the week"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "plan the week"
  times: [2027-08-23 09:00, 2027-08-30 09:00, 2027-09-06 09:00]
- phrase: "check the build daily at 06:00 UTC"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "check the build"
  times: [2027-08-23 08:00, 2027-08-24 08:00, 2027-08-25 08:00]
- phrase: "every 90 minutes from 10:00 to 16:00 air the room"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "air the room"
  times: [2027-08-23 10:00, 2027-08-23 11:30, 2027-08-23 13:00]
- phrase: "monthly on the 25th top up the travel card"
  now: 2027-08-22 21:45
  zone: Europe/Berlin
  text: "top up the travel card"
  times: [2027-08-25 09:00, 2027-09-25 09:00, 2027-10-25 09:00]
- phrase: "BP tablet daily 8 am and 8 pm"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "BP tablet"
  times: [2027-05-04 08:00, 2027-05-04 20:00, 2027-05-05 08:00]
- phrase: "every day except Sunday at 6:15am switch on the pump"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "switch on the pump"
  times: [2027-05-05 06:15, 2027-05-06 06:15, 2027-05-07 06:15]
- phrase: "second Saturday of the month 11am clean the water filter"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "clean the water filter"
  times: [2027-05-08 11:00, 2027-06-12 11:00, 2027-07-10 11:00]
- phrase: "client call every Wednesday at 9:30am CST"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "client call"
  times: [2027-05-05 20:00, 2027-05-12 20:00, 2027-05-19 20:00]
- phrase: "take vitamin B12 every Tue, Thu and Sat at 1pm"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "take vitamin B12"
  times: [2027-05-04 13:00, 2027-05-06 13:00, 2027-05-08 13:00]
- phrase: "every 2 weeks descale the kettle"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "descale the kettle"
  times: [2027-05-04 09:00, 2027-05-18 09:00, 2027-06-01 09:00]
- phrase: "do my 10,000 steps every day at 7pm starting Monday"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  text: "do my 10,000 steps"
  times: [2027-05-10 19:00, 2027-05-11 19:00, 2027-05-12 19:00]
- phrase: "on weekends at 10am practice French"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "practice French"
  times: [2027-09-11 10:00, 2027-09-12 10:00, 2027-09-18 10:00]
- phrase: "let the puppy out every 3 hrs between 7am and 10pm"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "let the puppy out"
  times: [2027-09-09 16:00, 2027-09-09 19:00, 2027-09-09 22:00]
- phrase: "please remind me on the first Monday of every month to send the monthly newsletter"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "send the monthly newsletter"
  times: [2027-10-04 09:00, 2027-11-01 09:00, 2027-12-06 09:00]
- phrase: "Friday afternoons clear my inbox"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "clear my inbox"
  times: [2027-09-10 15:00, 2027-09-17 15:00, 2027-09-24 15:00]
- phrase: "amoxicillin 3 times a day at 7am, 3pm and 11pm for 10 days"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "amoxicillin"
  times: [2027-09-09 15:00, 2027-09-09 23:00, 2027-09-10 07:00]
- phrase: "weekly on Sunday at 7:30pm fill the 7 day pill box"
  now: 2027-09-09 14:25
  zone: America/Toronto
  text: "fill the 7 day pill box"
  times: [2027-09-12 19:30, 2027-09-19 19:30, 2027-09-26 19:30]
- phrase: "last Sunday of each month in the evening do the budget"
  now: 2027-02-17 01:15
  zone: Europe/London
  text: "do the budget"
  times: [2027-02-28 18:00, 2027-03-28 18:00, 2027-04-25 18:00]
- phrase: "every Monday and Friday at 9am and 4pm check the shared mailbox"
  now: 2027-02-17 01:15
  zone: Europe/London
  text: "check the shared mailbox"
  times: [2027-02-19 09:00, 2027-02-19 16:00, 2027-02-22 09:00]
- phrase: "renew car insurance annually on 9 November"
  now: 2027-02-17 01:15
  zone: Europe/London
  text: "renew car insurance"
  times: [2027-11-09 09:00, 2028-11-09 09:00, 2029-11-09 09:00]
- phrase: "hourly from 10am till 2pm on Saturdays check the kiln"
  now: 2027-02-17 01:15
  zone: Europe/London
  text: "check the kiln"
  times: [2027-02-20 10:00, 2027-02-20 11:00, 2027-02-20 12:00]
- phrase: "2nd working day of the month chase late payers"
  now: 2027-02-17 01:15
  zone: Europe/London
  text: "chase late payers"
  times: [2027-03-02 09:00, 2027-04-02 09:00, 2027-05-04 09:00]
- phrase: "next Friday pay the window cleaner"
  now: 2027-03-10 11:20
  zone: Europe/London
  ambiguous: true
- phrase: "call the bank tomorrow at 5"
  now: 2026-10-19 08:05
  zone: America/New_York
  ambiguous: true
- phrase: "car service on 7/8"
  now: 2027-06-15 19:30
  zone: Europe/Dublin
  ambiguous: true
- phrase: "tomorrow at 10am email the tutor"
  now: 2027-02-17 01:15
  zone: Europe/London
  ambiguous: true
- phrase: "call Vikram after lunch"
  now: 2027-05-04 06:50
  zone: Asia/Kolkata
  ambiguous: true
- phrase: "use the nasal spray twice a day"
  now: 2026-12-17 13:10
  zone: America/Chicago
  ambiguous: true
- phrase: "yoga Tuesday and Thursday 6pm"
  now: 2027-09-09 14:25
  zone: America/Toronto
  ambiguous: true
- phrase: "Monday Dec 8 at 10am flu shot"
  now: 2026-11-27 16:40
  zone: America/Los_Angeles
  ambiguous: true
