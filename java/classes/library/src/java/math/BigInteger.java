package java.math;

import java.util.Arrays;

/** A sign and a magnitude, whose digits have 16 bits each and come least significant first. */
public class BigInteger extends Number implements Comparable<BigInteger> {
    private static final int BITS = 16;

    public static final BigInteger ZERO = valueOf(0);
    public static final BigInteger ONE = valueOf(1);
    public static final BigInteger TWO = valueOf(2);
    public static final BigInteger TEN = valueOf(10);

    private final int sign;
    private final char[] digits;

    private BigInteger(int sign, char[] digits) {
        int length = digits.length;
        while (length > 0 && digits[length - 1] == 0) length--;
        this.sign = length == 0 ? 0 : sign;
        this.digits = length == digits.length ? digits : Arrays.copyOf(digits, length);
    }

    public BigInteger(String text) { this(text, 10); }
    public BigInteger(String text, int radix) { this(text.startsWith("-") ? -1 : 1, parse(text, radix).digits); }

    private static BigInteger parse(String text, int radix) {
        int start = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
        if (start == text.length()) throw new NumberFormatException("Zero length BigInteger");
        BigInteger value = ZERO;
        for (int i = start; i < text.length(); i++) {
            int digit = Character.digit(text.charAt(i), radix);
            if (digit < 0) throw new NumberFormatException("For input string: \"" + text.substring(start) + "\"");
            value = value.multiply(valueOf(radix)).add(valueOf(digit));
        }
        return value;
    }

    public static BigInteger valueOf(long value) {
        long size = Math.abs(value);
        return new BigInteger(Long.signum(value), new char[] {(char) size, (char) (size >>> 16), (char) (size >>> 32), (char) (size >>> 48)});
    }

    private int digit(int index) { return index >= 0 && index < digits.length ? digits[index] : 0; }

    private int compareSize(BigInteger other) {
        int at = Math.max(digits.length, other.digits.length) - 1;
        while (at > 0 && digit(at) == other.digit(at)) at--;
        return Integer.signum(digit(at) - other.digit(at));
    }

    public BigInteger add(BigInteger other) {
        if (compareSize(other) < 0) return other.add(this);
        char[] sum = new char[digits.length + 1];
        for (int i = 0, carry = 0; i < sum.length; i++, carry >>= BITS) {
            carry += digit(i) + sign * other.sign * other.digit(i);
            sum[i] = (char) carry;
        }
        return new BigInteger(sign, sum);
    }

    public BigInteger multiply(BigInteger other) {
        char[] product = new char[digits.length + other.digits.length];
        for (int j = 0; j < other.digits.length; j++) {
            int carry = 0;
            for (int i = 0; i < digits.length; i++, carry >>>= BITS) {
                carry += digits[i] * other.digits[j] + product[i + j];
                product[i + j] = (char) carry;
            }
            product[digits.length + j] = (char) carry;
        }
        return new BigInteger(sign * other.sign, product);
    }

    /** Long division. Each digit is guessed from the leading ones, which gives it or one more. */
    public BigInteger[] divideAndRemainder(BigInteger divisor) {
        if (divisor.sign == 0) throw new ArithmeticException("BigInteger divide by zero");
        int length = divisor.digits.length;
        char[] rest = Arrays.copyOf(digits, digits.length + 1);
        char[] quotient = new char[Math.max(rest.length - length, 0)];
        long leading = (long) divisor.digit(length - 1) << BITS | divisor.digit(length - 2);
        for (int at = quotient.length - 1; at >= 0; at--) {
            int top = at + length;
            long head = (long) rest[top] << 2 * BITS | (long) rest[top - 1] << BITS | (top > 1 ? rest[top - 2] : 0);
            int guess = (int) Math.min(head / leading, Character.MAX_VALUE);
            for (long over = divisor.addTimes(-guess, rest, at); over < 0; guess--) over += divisor.addTimes(1, rest, at);
            quotient[at] = (char) guess;
        }
        return new BigInteger[] {new BigInteger(sign * divisor.sign, quotient), new BigInteger(sign, rest)};
    }

    /** Adds a multiple of the magnitude to the digits from {@code at} up, and gives the carry. */
    private long addTimes(long times, char[] target, int at) {
        long carry = 0;
        for (int i = 0; i <= digits.length; i++, carry >>= BITS) {
            carry += target[at + i] + times * digit(i);
            target[at + i] = (char) carry;
        }
        return carry;
    }

    public BigInteger mod(BigInteger modulus) {
        if (modulus.sign <= 0) throw new ArithmeticException("BigInteger: modulus not positive");
        BigInteger rest = remainder(modulus);
        return rest.sign < 0 ? rest.add(modulus) : rest;
    }

    public BigInteger pow(int exponent) {
        if (exponent < 0) throw new ArithmeticException("Negative exponent");
        if (exponent == 0) return ONE;
        BigInteger half = pow(exponent / 2);
        return half.multiply(half).multiply(exponent % 2 == 0 ? ONE : this);
    }

    public BigInteger modPow(BigInteger exponent, BigInteger modulus) {
        if (exponent.sign < 0) throw System.lacks("BigInteger.modPow with a negative exponent");
        BigInteger power = ONE.mod(modulus);
        for (int bit = exponent.bitLength() - 1; bit >= 0; bit--) {
            power = power.multiply(power).multiply(exponent.testBit(bit) ? this : ONE).mod(modulus);
        }
        return power;
    }

    public BigInteger gcd(BigInteger other) { return other.sign == 0 ? abs() : other.gcd(remainder(other)); }

    public BigInteger shiftLeft(int count) { return count < 0 ? shiftRight(-count) : multiply(TWO.pow(count)); }
    public BigInteger shiftRight(int count) { return count < 0 ? shiftLeft(-count) : sign < 0 ? not().shiftRight(count).not() : divide(TWO.pow(count)); }
    public boolean testBit(int bit) { return sign < 0 ? !not().testBit(bit) : (digit(bit / BITS) >> bit % BITS & 1) != 0; }

    public int bitLength() {
        if (sign <= 0) return sign == 0 ? 0 : not().bitLength();
        return BITS * (digits.length + 1) - Integer.numberOfLeadingZeros(digit(digits.length - 1));
    }

    public BigInteger not() { return negate().subtract(ONE); }
    public BigInteger negate() { return new BigInteger(-sign, digits); }
    public BigInteger abs() { return new BigInteger(1, digits); }
    public BigInteger subtract(BigInteger other) { return add(other.negate()); }
    public BigInteger divide(BigInteger divisor) { return divideAndRemainder(divisor)[0]; }
    public BigInteger remainder(BigInteger divisor) { return divideAndRemainder(divisor)[1]; }
    public BigInteger min(BigInteger other) { return compareTo(other) < 0 ? this : other; }
    public BigInteger max(BigInteger other) { return compareTo(other) > 0 ? this : other; }
    public int signum() { return sign; }
    public int compareTo(BigInteger other) { return sign != other.sign ? Integer.compare(sign, other.sign) : sign * compareSize(other); }
    public boolean equals(Object other) { return other instanceof BigInteger number && compareTo(number) == 0; }
    public int intValue() { return (int) longValue(); }
    public long longValue() { return sign * ((long) digit(3) << 48 | (long) digit(2) << 32 | (long) digit(1) << 16 | digit(0)); }
    public float floatValue() { return Float.parseFloat(toString()); }
    public double doubleValue() { return Double.parseDouble(toString()); }
    public String toString() { return toString(10); }

    public int hashCode() {
        int hash = 0;
        for (int i = digits.length - 1 | 1; i > 0; i -= 2) hash = 31 * hash + (digit(i) << BITS | digit(i - 1));
        return hash * sign;
    }

    public String toString(int radix) {
        if (radix < 2 || radix > 36) radix = 10;
        StringBuilder text = new StringBuilder();
        BigInteger chunk = valueOf(radix).pow(12);
        BigInteger[] parts = abs().divideAndRemainder(chunk);
        for (; parts[0].sign != 0; parts = parts[0].divideAndRemainder(chunk)) {
            String low = Long.toString(parts[1].longValue(), radix);
            text.insert(0, "0".repeat(12 - low.length()) + low);
        }
        return text.insert(0, Long.toString(sign * parts[1].longValue(), radix)).toString();
    }
}
