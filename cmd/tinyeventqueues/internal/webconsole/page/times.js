// The console shows times in the browser's time zone.
import { duration, stamp } from "./parts.js";

// wallClock shifts a time so that stamp, which writes UTC, writes the local time.
export const wallClock = (ms) => ms - new Date(ms).getTimezoneOffset() * 6e4;

// localTime writes a time as "2027-01-15 08:00:00", and shortTime leaves out the year.
export const localTime = (ms) => stamp(wallClock(ms));
export const shortTime = (ms) => localTime(ms).replace(/^\d+-/, "");

// roughly writes a duration without its milliseconds.
export const roughly = (ms) => duration(Math.max(1, Math.round(ms / 1e3)) * 1e3);
