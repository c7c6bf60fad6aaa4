package java.util.concurrent;

public enum TimeUnit {
    NANOSECONDS(1), MICROSECONDS(1_000), MILLISECONDS(1_000_000), SECONDS(1_000_000_000),
    MINUTES(60_000_000_000L), HOURS(3_600_000_000_000L), DAYS(86_400_000_000_000L);

    private final long nanos;

    TimeUnit(long nanos) { this.nanos = nanos; }

    public long convert(long time, TimeUnit from) {
        if (from.nanos < nanos) return time / (nanos / from.nanos);
        long scale = from.nanos / nanos;
        return time > Long.MAX_VALUE / scale ? Long.MAX_VALUE : time < Long.MIN_VALUE / scale ? Long.MIN_VALUE : time * scale;
    }

    public long toNanos(long time) { return NANOSECONDS.convert(time, this); }
    public long toMillis(long time) { return MILLISECONDS.convert(time, this); }
    public long toSeconds(long time) { return SECONDS.convert(time, this); }
    public void sleep(long time) throws InterruptedException { Thread.sleep(Math.max(toMillis(time), 0)); }
}
