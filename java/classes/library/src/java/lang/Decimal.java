package java.lang;

/** The decimal digits of a finite number's magnitude, which is {@code 0.digits} times ten to the {@code point}. */
final class Decimal {
    private String digits;
    private int point;

    private Decimal(String digits, int point) {
        int end = digits.length();
        while (end > 0 && digits.charAt(end - 1) == '0') end--;
        this.digits = digits.substring(0, end);
        this.point = point;
    }

    /** The digits that JDK 17 prints, for a double or for a float that has been widened. */
    static Decimal of(double magnitude, boolean single) {
        if (magnitude == 0) return new Decimal("", 1);
        int precision = single ? 24 : 53;
        if (magnitude < 0x1p63 && magnitude == (long) magnitude) return ofWhole((long) magnitude, precision);
        String text = single ? Float.shortestDigits((float) magnitude) : Double.shortestDigits(magnitude);
        int e = text.indexOf('e');
        String digits = e == 1 ? text.substring(0, 1) : text.substring(0, 1).concat(text.substring(2, e));
        int exponent = Integer.parseInt(text.substring(e + 1));
        boolean powerOfTwo = Double.doubleToRawLongBits(magnitude) << 12 == 0;
        boolean subnormal = magnitude < (single ? Float.MIN_NORMAL : Double.MIN_NORMAL);
        // Only in these cases does JDK 17 print anything but the shortest digits.
        if (subnormal || powerOfTwo && digits.length() > 5 || magnitude >= 0x1p63 && exponent < 40) {
            return ofDivision(magnitude, single, exponent);
        }
        return new Decimal(digits, exponent + 1);
    }

    /**
     * Long division, for two digits at least, until the rest is within a margin of the value: half its last bit, or a
     * quarter for a power of two.
     */
    private static Decimal ofDivision(double magnitude, boolean single, int exponent) {
        long bits = single ? Float.floatToRawIntBits((float) magnitude) : Double.doubleToRawLongBits(magnitude);
        int fractionBits = single ? 23 : 52;
        int biased = (int) (bits >>> fractionBits);
        long significand = bits & (1L << fractionBits) - 1 | (biased == 0 ? 0 : 1L << fractionBits);
        int twos = Math.max(biased, 1) - (single ? 127 : 1023) - fractionBits;
        int room = Math.abs(twos) + 80;
        Natural rest = new Natural(significand * 4, room).scale(2, twos).scale(10, -exponent);
        Natural margin = new Natural(Long.bitCount(significand) == 1 ? 1 : 2, room).scale(2, twos).scale(10, -exponent);
        Natural unit = new Natural(4, room).scale(2, -twos).scale(10, exponent);
        long digits = 0;
        for (int count = 1; ; count++) {
            digits = digits * 10 + rest.divide(unit);
            boolean down = rest.compare(null, margin) < 0;
            boolean up = rest.compare(margin, unit) > 0;
            if (count > 1 && (down || up)) {
                int half = rest.compare(rest, unit);
                if (up && (!down || half > 0 || half == 0 && digits % 2 == 1)) digits++;
                String text = Long.toString(digits);
                return new Decimal(text, exponent + 1 + text.length() - count);
            }
            rest.scale(10, 1);
            margin.scale(10, 1);
        }
    }

    /** A whole number keeps every digit but those worth less than a quarter of its last bit. */
    private static Decimal ofWhole(long whole, int precision) {
        String exact = Long.toString(whole);
        int kept = exact.length();
        for (long noise = Long.highestOneBit(whole) >> precision + 1; noise >= 10; noise /= 10) kept--;
        return new Decimal(exact, exact.length()).round(kept);
    }

    static String toString(double value, boolean single) {
        if (value != value) return "NaN";
        String sign = Double.doubleToRawLongBits(value) < 0 ? "-" : "";
        if (Double.isInfinite(value)) return sign.concat("Infinity");
        Decimal decimal = of(Math.abs(value), single);
        int length = decimal.digits.length();
        if (decimal.point > -3 && decimal.point <= 7) return sign.concat(decimal.fixed(Math.max(length - decimal.point, 1)));
        return sign + decimal.mantissa(Math.max(length - 1, 1)) + 'E' + decimal.exponent();
    }

    static double parse(String source, boolean single) {
        String text = source.trim();
        if (text.isEmpty()) throw new NumberFormatException("empty String");
        int sign = text.charAt(0) == '-' ? -1 : 1;
        String rest = text.substring(sign < 0 || text.charAt(0) == '+' ? 1 : 0);
        if (rest.equals("NaN")) return Double.NaN;
        if (rest.equals("Infinity")) return sign * Double.POSITIVE_INFINITY;
        if (rest.length() > 1 && "fFdD".indexOf(rest.charAt(rest.length() - 1)) >= 0) rest = rest.substring(0, rest.length() - 1);
        if (!rest.isEmpty() && (rest.charAt(0) == '.' || Character.isDigit(rest.charAt(0)))) {
            double value = single ? Float.parse(rest) : Double.parse(rest);
            if (value == value) return sign * value;
        }
        if (rest.regionMatches(true, 0, "0x", 0, 2) && rest.toLowerCase().contains("p")) throw System.lacks("reading of a hexadecimal real, such as " + text);
        if (text.indexOf('.') != text.lastIndexOf('.')) throw new NumberFormatException("multiple points");
        throw new NumberFormatException("For input string: \"" + text + "\"");
    }

    int exponent() { return point - 1; }

    /** Keeps that many leading digits, rounding half up. */
    Decimal round(int kept) {
        if (kept >= digits.length()) return this;
        int end = Math.max(kept, 0);
        if (digit(kept) < '5') {
            while (end > 0 && digit(end - 1) == '0') end--;
            digits = digits.substring(0, end);
            return this;
        }
        while (end > 0 && digit(end - 1) == '9') end--;
        if (end == 0) point++;
        digits = end == 0 ? "1" : digits.substring(0, end - 1) + (char) (digit(end - 1) + 1);
        return this;
    }

    String fixed(int places) { return round(point + places).text(point, places); }
    String mantissa(int places) { return round(1 + places).text(1, places); }

    private String text(int whole, int places) {
        StringBuilder text = new StringBuilder();
        for (int i = Math.min(0, whole - 1); i < whole + places; i++) {
            if (i == whole) text.append('.');
            text.append(digit(i));
        }
        return text.toString();
    }

    private char digit(int index) { return index >= 0 && index < digits.length() ? digits.charAt(index) : '0'; }
}
