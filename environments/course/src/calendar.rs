//! `<time.h>`. Every run begins at time 0, and local time is UTC.

use sparcwalk_isa::Addr;
use sparcwalk_linux::SystemCall;

use crate::{
    call::{Call, Result, TEXT_WORK},
    heap::Static,
};

const CLOCK_MONOTONIC: u64 = 1;
const CLOCK_PROCESS_CPUTIME: u64 = 2;

const DAY: i64 = 24 * 60 * 60;
const DAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// The first eight members of `struct tm`, with its own origins for months and years.
#[derive(Clone, Copy)]
struct Date([i64; 8]);

/// The days from 1970 to the start of a month, which counts from January 1900.
fn days_before(month: i64) -> i64 {
    // With years that start in March, a leap day comes last.
    let (year, month) = (1900 + (month - 2).div_euclid(12), (month - 2).rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    365 * year + leap_days + (153 * month + 2) / 5 - 719_468
}

impl Date {
    fn at(time: i64) -> Date {
        let (days, seconds) = (time.div_euclid(DAY), time.rem_euclid(DAY));
        // 400 years have 4,800 months and 146,097 days, so the guess is at most one too low.
        let mut month = 70 * 12 + (days * 4800).div_euclid(146_097) + 1;
        while days_before(month) > days {
            month -= 1;
        }
        let (year, day) = (month.div_euclid(12), days - days_before(month) + 1);
        let (weekday, day_of_year) = ((days + 4).rem_euclid(7), days - days_before(12 * year));
        let (second, minute, hour) = (seconds % 60, seconds / 60 % 60, seconds / 3600);
        Date([second, minute, hour, day, month.rem_euclid(12), year, weekday, day_of_year])
    }

    fn time(self) -> i64 {
        let [second, minute, hour, day, month, year, ..] = self.0;
        (days_before(12 * year + month) + day - 1) * DAY + hour * 3600 + minute * 60 + second
    }

    /// With `tm_isdst`, which is 0.
    fn bytes(self) -> Vec<u8> {
        self.0.into_iter().chain([0]).flat_map(|member| (member as i32).to_be_bytes()).collect()
    }

    fn formatted(self, mut format: &[u8]) -> Vec<u8> {
        let mut text = Vec::new();
        while let Some(&first) = format.split_off_first() {
            match format.first().filter(|_| first == b'%').and_then(|it| self.converted(*it)) {
                Some(converted) => {
                    text.extend(converted);
                    format = &format[1..];
                }
                None => text.push(first),
            }
        }
        text
    }

    fn converted(self, kind: u8) -> Option<Vec<u8>> {
        let [second, minute, hour, day, month, year, weekday, day_of_year] = self.0;
        let name = |names: &[&'static str], index: i64| *names.get(index as usize).unwrap_or(&"?");
        let (two, like) = (|it: i64| format!("{it:02}"), |it: &[u8]| Some(self.formatted(it)));
        let text = match kind {
            b'a' => format!("{:.3}", name(&DAYS, weekday)),
            b'A' => name(&DAYS, weekday).to_owned(),
            b'b' | b'h' => format!("{:.3}", name(&MONTHS, month)),
            b'B' => name(&MONTHS, month).to_owned(),
            b'c' => return like(b"%a %b %e %T %Y"),
            b'C' => two((1900 + year) / 100),
            b'd' => two(day),
            b'D' | b'x' => return like(b"%m/%d/%y"),
            b'e' => format!("{day:2}"),
            b'F' => return like(b"%Y-%m-%d"),
            b'H' => two(hour),
            b'I' => two((hour + 11) % 12 + 1),
            b'j' => format!("{:03}", day_of_year + 1),
            b'm' => two(month + 1),
            b'M' => two(minute),
            b'n' => "\n".to_owned(),
            b'p' => if hour < 12 { "AM" } else { "PM" }.to_owned(),
            b'r' => return like(b"%I:%M:%S %p"),
            b'R' => return like(b"%H:%M"),
            b'S' => two(second),
            b't' => "\t".to_owned(),
            b'T' | b'X' => return like(b"%H:%M:%S"),
            b'u' => ((weekday + 6) % 7 + 1).to_string(),
            b'U' => two((day_of_year + 7 - weekday) / 7),
            b'w' => weekday.to_string(),
            b'W' => two((day_of_year + 7 - (weekday + 6) % 7) / 7),
            b'y' => two(year.rem_euclid(100)),
            b'Y' => (1900 + year).to_string(),
            b'z' => "+0000".to_owned(),
            b'Z' => "GMT".to_owned(),
            b'%' => "%".to_owned(),
            _ => return None,
        };
        Some(text.into_bytes())
    }
}

impl Call<'_> {
    /// Seconds and microseconds.
    fn read_clock(&mut self, clock: u64) -> Result<(u64, u64)> {
        let (buffer, word) = (Addr(self.buffer()), self.word_size());
        self.system_or_minus_one(SystemCall::ClockGettime, &[clock, buffer.0])?;
        let nanoseconds = self.load_number(buffer.plus(word as u64), word)?;
        Ok((self.load_number(buffer, word)?, nanoseconds / 1000))
    }

    pub fn time(&mut self) -> Result<u64> {
        let (place, (seconds, _)) = (self.pointer()?, self.read_clock(CLOCK_MONOTONIC)?);
        if place.0 != 0 {
            self.store_number(place, seconds, self.word_size())?;
        }
        Ok(seconds)
    }

    pub fn clock(&mut self) -> Result<u64> {
        self.read_clock(CLOCK_PROCESS_CPUTIME).map(|(seconds, rest)| seconds * 1_000_000 + rest)
    }

    pub fn gettimeofday(&mut self) -> Result<()> {
        let (place, (seconds, rest)) = (self.pointer()?, self.read_clock(CLOCK_MONOTONIC)?);
        if place.0 != 0 {
            self.store_number(place, seconds, self.word_size())?;
            self.store_number(place.plus(self.word_size() as u64), rest, 4)?;
        }
        Ok(())
    }

    /// The date of the `time_t` that the next argument points to.
    fn date_of_time(&mut self) -> Result<Date> {
        let place = self.pointer()?;
        Ok(Date::at(self.signed(self.load_number(place, self.word_size())?)))
    }

    fn load_date(&self, place: Addr) -> Result<Date> {
        let mut members = [0; 8];
        for (index, member) in (0..).zip(&mut members) {
            *member = (self.load_number(place.plus(4 * index), 4)? as i32).into();
        }
        Ok(Date(members))
    }

    pub fn gmtime(&mut self) -> Result<u64> {
        let date = self.date_of_time()?;
        self.store_static(Static::BrokenDownTime, &date.bytes())
    }

    pub fn mktime(&mut self) -> Result<i64> {
        let place = self.pointer()?;
        let time = self.load_date(place)?.time();
        if self.signed(time as u64) != time {
            return Ok(-1);
        }
        self.store(place, &Date::at(time).bytes()).map(|()| time)
    }

    pub fn asctime(&mut self) -> Result<u64> {
        let date = self.pointer().and_then(|place| self.load_date(place))?;
        self.store_text(date)
    }

    pub fn ctime(&mut self) -> Result<u64> {
        self.date_of_time().and_then(|date| self.store_text(date))
    }

    fn store_text(&mut self, date: Date) -> Result<u64> {
        let mut text = date.formatted(b"%c\n");
        text.truncate(63);
        self.store_static(Static::TimeText, &text)
    }

    pub fn strftime(&mut self) -> Result<u64> {
        let (target, room, format) = (self.pointer()?, self.word()?, self.text()?);
        let text = self.pointer().and_then(|place| self.load_date(place))?.formatted(&format);
        self.charge(TEXT_WORK * text.len() as u64)?;
        if text.len() as u64 >= room {
            return Ok(0);
        }
        self.store_string(target, &text).map(|()| text.len() as u64)
    }
}
