package java.lang;

/** A whole number of fixed room, with the few operations that finding a double's digits takes. */
final class Natural {
    private static final int BITS = 30;
    private static final int MASK = (1 << BITS) - 1;

    /** Least significant first. */
    private final int[] limbs;

    Natural(long value, int bits) {
        limbs = new int[bits / BITS + 1];
        for (int i = 0; value != 0; value >>>= BITS) limbs[i++] = (int) value & MASK;
    }

    /** Multiplies by a power, if that is positive. */
    Natural scale(int base, int power) {
        while (power > 0) {
            int factor = 1;
            for (; power > 0 && factor < MASK / base; power--) factor *= base;
            long carry = 0;
            for (int i = 0; i < limbs.length; i++) {
                carry += (long) limbs[i] * factor;
                limbs[i] = (int) carry & MASK;
                carry >>= BITS;
            }
        }
        return this;
    }

    /** Leaves the remainder, and gives the quotient, which must be small. */
    int divide(Natural divisor) {
        int quotient = 0;
        for (; compare(null, divisor) >= 0; quotient++) {
            for (int i = 0, carry = 0; i < limbs.length; i++, carry >>= BITS) {
                carry += limbs[i] - divisor.limbs[i];
                limbs[i] = carry & MASK;
            }
        }
        return quotient;
    }

    /** The sign of {@code this + addend - other}, where a null addend is zero. */
    int compare(Natural addend, Natural other) {
        int carry = 0;
        int any = 0;
        for (int i = 0; i < limbs.length; i++, carry >>= BITS) {
            carry += limbs[i] - other.limbs[i] + (addend == null ? 0 : addend.limbs[i]);
            any |= carry & MASK;
        }
        return carry != 0 ? carry : any;
    }
}
