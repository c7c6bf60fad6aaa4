package java.util;

import java.util.function.DoubleConsumer;

public class DoubleSummaryStatistics implements DoubleConsumer {
    private long count;
    private double sum;
    /** What Kahan's summation has added too much. */
    private double excess;
    private double plainSum;
    private double min = Double.POSITIVE_INFINITY;
    private double max = Double.NEGATIVE_INFINITY;

    public void accept(double value) {
        count++;
        double corrected = value - excess;
        excess = sum + corrected - sum - corrected;
        sum += corrected;
        plainSum += value;
        min = Math.min(min, value);
        max = Math.max(max, value);
    }

    public final long getCount() { return count; }
    public final double getSum() { return Double.isFinite(plainSum) ? sum - excess : plainSum; }
    public final double getMin() { return min; }
    public final double getMax() { return max; }
    public final double getAverage() { return count == 0 ? 0 : getSum() / count; }

    public String toString() {
        return String.format("DoubleSummaryStatistics{count=%d, sum=%f, min=%f, average=%f, max=%f}", count, getSum(), min, getAverage(), max);
    }
}
