//! The demo workspace in Calendar: the week before today and the week after.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};
use serde_json::{Value, json};

use super::handler::handle;
use super::role::Role;
use super::store::{Calendars, rule};
use super::when::{When, zone};
use crate::json::string;
use crate::local::local_call;
use crate::patch::merge;
use crate::stamps::now;

const ZONE: &str = "America/New_York";
const SITE_WORK: &str = "site-work@group.calendar.google.com";
const STUDIO: &str = "studio@group.calendar.google.com";

type Person = (&'static str, &'static str);
const MAYA: Person = ("Maya Okafor", "maya@example.com");
const TOMAS: Person = ("Tomás Rivera", "tomas@example.com");
const PRIYA: Person = ("Priya Nair", "priya@example.com");
const DANA: Person = ("Dana Whitfield", "dana@harborlibrary.example");
const GREENWAY: Person = ("Greenway Nursery", "orders@greenway.example");

/// Adds the demo's data to an account.
pub fn seed(calendars: &mut Calendars) {
    add_calendars(calendars);
    let today = zone(ZONE).expect("the zone exists").to_datetime(now()).date();
    let mut diary = Diary { calendars, today };
    diary.call("calendar.calendarList.insert", Value::Null, json!({"id": STUDIO, "colorId": "6"}));
    diary.routines();
    diary.courtyard();
    diary.other_calendars();
}

fn add_calendars(state: &mut Calendars) {
    state.all[0].details["timeZone"] = ZONE.into();
    state.all[0].rules.push(rule("domain", "example.com", "freeBusyReader"));
    let details = json!({"summary": "Site work", "description": "Deliveries and crews", "timeZone": ZONE});
    state.add_own(SITE_WORK, details).rules.push(rule("user", TOMAS.1, "writer"));
    state.add_shared(STUDIO, "Alder & Finch studio", ZONE, Role::Reader);
    for ((_, email), role) in
        [(MAYA, Role::Reader), (TOMAS, Role::FreeBusyReader), (PRIYA, Role::FreeBusyReader)]
    {
        state.add_shared(email, email, ZONE, role);
    }
}

struct Diary<'a> {
    calendars: &'a mut Calendars,
    today: Date,
}

impl Diary<'_> {
    fn routines(&mut self) {
        let monday = self.today - (i64::from(self.today.weekday().to_monday_zero_offset()) + 56).days();
        let mut standup = timed("Studio stand-up", monday, "09:00", "09:15");
        standup["recurrence"] = json!(["RRULE:FREQ=WEEKLY;BYDAY=MO,WE,FR"]);
        standup["conferenceData"] = json!({"createRequest": {"requestId": "standup"}});
        self.meeting(
            "demostandup",
            standup,
            None,
            &[(MAYA, "accepted"), (TOMAS, "accepted"), (PRIYA, "accepted")],
        );

        let mut one_to_one = timed("Robin and Maya, one to one", monday + 3.days(), "16:00", "16:30");
        one_to_one["recurrence"] = json!(["RRULE:FREQ=WEEKLY"]);
        self.meeting("demomentoring", one_to_one, None, &[(MAYA, "accepted")]);

        let skipped = self.today.nth_weekday(1, Weekday::Wednesday).expect("a date in range");
        let start = When::of(&timed("", skipped, "09:00", "09:15"), "start");
        let occurrence =
            json!({"calendarId": "primary", "eventId": format!("demostandup_{}", start.stamp())});
        self.call("calendar.events.delete", occurrence, Value::Null);
    }

    fn courtyard(&mut self) {
        let mut survey = timed("Courtyard site survey", self.workday(-4), "10:00", "12:00");
        survey["location"] = "Harbor Library, 12 Quay Street".into();
        self.meeting("demosite", survey, None, &[(TOMAS, "accepted"), (DANA, "accepted")]);

        let budget = timed("Courtyard budget check", self.workday(-2), "14:00", "14:45");
        self.meeting("demobudget", budget, Some(PRIYA), &[]);

        let mut plants = timed("Planting plan: last changes", self.today, "11:00", "12:00");
        plants["description"] = "Settle the shade bed and the tree sizes before the order goes out.".into();
        self.meeting("demoplanting", plants, None, &[(MAYA, "accepted")]);

        let call = timed("Call Greenway about the order", self.today, "15:00", "15:30");
        self.meeting("demoorder", call, None, &[(GREENWAY, "needsAction")]);

        let mut review = timed("Harbor Library courtyard: design review", self.workday(1), "14:00", "15:30");
        let brief = "https://docs.google.com/document/d/demo-courtyard-brief/edit";
        let details = json!({
            "description": "Walk Dana through the planting plan, the paving samples and the revised budget.",
            "location": "Harbor Library, community room",
            "attachments": [{"fileUrl": brief, "fileId": "demo-courtyard-brief", "title": "Courtyard brief"}],
        });
        merge(&mut review, &details);
        review["conferenceData"] = json!({"createRequest": {"requestId": "review"}});
        self.meeting(
            "demodesign",
            review,
            None,
            &[(DANA, "accepted"), (MAYA, "accepted"), (TOMAS, "tentative")],
        );

        let mut focus = timed("Construction drawings", self.workday(2), "09:30", "12:00");
        merge(
            &mut focus,
            &json!({"eventType": "focusTime", "focusTimeProperties": {"autoDeclineMode": "declineNone"}}),
        );
        self.add("primary", &focus);

        let mut board = timed("Library board presentation", self.workday(4), "17:30", "18:30");
        board["description"] = "Fifteen minutes on the courtyard, then questions. Can you join us?".into();
        self.meeting("demoboard", board, Some(DANA), &[]);

        self.add("primary", &all_day("Courtyard drawings due", self.workday(5)));
    }

    fn other_calendars(&mut self) {
        let mut dentist = timed("Dentist", self.workday(3), "08:00", "08:45");
        dentist["visibility"] = "private".into();
        for (calendar, event) in [
            ("primary", dentist),
            (SITE_WORK, timed("Soil tests, Harbor Library", self.workday(-3), "08:00", "10:00")),
            (SITE_WORK, timed("Paving samples arrive", self.workday(1), "08:30", "09:00")),
            (SITE_WORK, timed("Tag trees at Greenway Nursery", self.workday(3), "13:00", "16:00")),
            (STUDIO, timed("Studio lunch", self.workday(2), "12:30", "13:30")),
            (STUDIO, all_day("Priya at the accounting workshop", self.workday(4))),
            (MAYA.1, timed("Plant schedule", self.workday(1), "10:00", "12:00")),
            (MAYA.1, timed("Rooftop garden enquiry", self.workday(2), "14:00", "15:00")),
            (TOMAS.1, timed("Irrigation check", self.workday(1), "08:00", "11:00")),
            (TOMAS.1, timed("Tag trees", self.workday(3), "13:00", "16:00")),
            (PRIYA.1, timed("Invoices", self.workday(1), "13:00", "16:00")),
            (PRIYA.1, timed("Accounting workshop", self.workday(4), "09:00", "17:00")),
        ] {
            self.add(calendar, &event);
        }
    }

    /// Puts a meeting in the account's calendar and in those of the colleagues who attend. Without an
    /// `organizer` it is the account's own; one from outside the studio has not been answered yet.
    fn meeting(&mut self, id: &str, mut event: Value, organizer: Option<Person>, guests: &[(Person, &str)]) {
        let guest = |(name, email): Person, answer| json!({"email": email, "displayName": name, "responseStatus": answer});
        let own_answer = if organizer == Some(DANA) { "needsAction" } else { "accepted" };
        let mut attendees = vec![json!({"email": self.calendars.owner, "responseStatus": own_answer})];
        attendees.extend(organizer.map(|person| guest(person, "accepted")));
        attendees.extend(guests.iter().map(|(person, answer)| guest(*person, answer)));
        let organizer = organizer.map_or(self.calendars.owner.as_str(), |(_, email)| email);
        merge(&mut event, &json!({"id": id, "organizer": {"email": organizer}, "attendees": attendees}));
        for email in attendees.iter().map(|guest| string(&guest["email"])) {
            if self.calendars.position(email, Role::None).is_ok() {
                self.add(email, &event);
            }
        }
    }

    fn add(&mut self, calendar: &str, event: &Value) {
        self.calendars.receive(calendar, event).expect("the demo is valid");
    }

    fn call(&mut self, method: &str, params: Value, body: Value) {
        local_call(method, params, body)
            .and_then(|call| handle(self.calendars, &call))
            .expect("the demo is valid");
    }

    /// The working day that is `count` of them after today, or before it.
    fn workday(&self, count: i32) -> Date {
        let days = self.today.series(count.signum().days()).skip(1);
        let mut workdays = days.filter(|day| day.weekday().to_monday_zero_offset() < 5);
        workdays.nth(count.unsigned_abs() as usize - 1).expect("a date in range")
    }
}

fn timed(summary: &str, day: Date, start: &str, end: &str) -> Value {
    let at = |time| json!({"dateTime": format!("{day}T{time}:00"), "timeZone": ZONE});
    json!({"summary": summary, "start": at(start), "end": at(end)})
}

fn all_day(summary: &str, day: Date) -> Value {
    let [start, end] = [day, day + 1.day()].map(|day| json!({"date": day.to_string()}));
    json!({"summary": summary, "start": start, "end": end, "transparency": "transparent"})
}
