package java.lang;

import java.util.Random;

public final class Math {
    public static final double E = 2.718281828459045;
    public static final double PI = 3.141592653589793;

    private static Random random;

    private Math() {}

    public static native double sqrt(double x);
    public static native double cbrt(double x);
    public static native double sin(double x);
    public static native double cos(double x);
    public static native double tan(double x);
    public static native double asin(double x);
    public static native double acos(double x);
    public static native double atan(double x);
    public static native double exp(double x);
    public static native double log(double x);
    public static native double log10(double x);
    public static native double floor(double x);
    public static native double ceil(double x);
    public static native double rint(double x);
    public static native double sinh(double x);
    public static native double cosh(double x);
    public static native double tanh(double x);
    public static native double expm1(double x);
    public static native double log1p(double x);
    public static native double atan2(double a, double b);
    public static native double pow(double a, double b);
    public static native double IEEEremainder(double a, double b);
    public static native double fma(double a, double b, double c);
    public static native double scalb(double x, int power);
    public static native double hypot(double a, double b);

    public static int abs(int x) { return x < 0 ? -x : x; }
    public static int min(int a, int b) { return a < b ? a : b; }
    public static int max(int a, int b) { return a > b ? a : b; }
    public static int floorDiv(int a, int b) { return (a < 0) != (b < 0) && a % b != 0 ? a / b - 1 : a / b; }
    public static int floorMod(int a, int b) { return a - floorDiv(a, b) * b; }
    public static int negateExact(int x) { return subtractExact(0, x); }
    public static int incrementExact(int x) { return addExact(x, 1); }
    public static int decrementExact(int x) { return subtractExact(x, 1); }

    public static long abs(long x) { return x < 0 ? -x : x; }
    public static long min(long a, long b) { return a < b ? a : b; }
    public static long max(long a, long b) { return a > b ? a : b; }
    public static long floorDiv(long a, long b) { return (a < 0) != (b < 0) && a % b != 0 ? a / b - 1 : a / b; }
    public static long floorMod(long a, long b) { return a - floorDiv(a, b) * b; }
    public static long negateExact(long x) { return subtractExact(0, x); }
    public static long incrementExact(long x) { return addExact(x, 1); }
    public static long decrementExact(long x) { return subtractExact(x, 1); }

    public static float abs(float x) { return x <= 0 ? 0 - x : x; }
    public static float min(float a, float b) { return a != a || a < b || a == b && 1 / a < 0 ? a : b; }
    public static float max(float a, float b) { return a != a || a > b || a == b && 1 / a > 0 ? a : b; }
    public static float signum(float x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
    public static float copySign(float x, float sign) { return Double.doubleToRawLongBits(sign) < 0 ? -abs(x) : abs(x); }

    public static double abs(double x) { return x <= 0 ? 0 - x : x; }
    public static double min(double a, double b) { return a != a || a < b || a == b && 1 / a < 0 ? a : b; }
    public static double max(double a, double b) { return a != a || a > b || a == b && 1 / a > 0 ? a : b; }
    public static double signum(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
    public static double copySign(double x, double sign) { return Double.doubleToRawLongBits(sign) < 0 ? -abs(x) : abs(x); }

    public static long floorDiv(long a, int b) { return floorDiv(a, (long) b); }
    public static int floorMod(long a, int b) { return (int) floorMod(a, (long) b); }
    public static int addExact(int a, int b) { return toIntExact((long) a + b); }
    public static int subtractExact(int a, int b) { return toIntExact((long) a - b); }
    public static int multiplyExact(int a, int b) { return toIntExact((long) a * b); }
    public static long addExact(long a, long b) { return exact(a + b, (a + b < a) == (b < 0)); }
    public static long subtractExact(long a, long b) { return exact(a - b, (a - b > a) == (b < 0)); }
    public static long multiplyExact(long a, int b) { return multiplyExact(a, (long) b); }
    public static long multiplyExact(long a, long b) { return exact(a * b, multiplyHigh(a, b) == a * b >> 63); }
    public static double toRadians(double degrees) { return degrees * (PI / 180); }
    public static double toDegrees(double radians) { return radians * (180 / PI); }
    public static int round(float x) { return (int) max(Integer.MIN_VALUE, min(Integer.MAX_VALUE, round((double) x))); }

    public static long round(double x) {
        double below = floor(x);
        return (long) below + (x - below >= 0.5 ? 1 : 0);
    }

    public static int toIntExact(long x) {
        if (x != (int) x) throw new ArithmeticException("integer overflow");
        return (int) x;
    }

    private static long exact(long result, boolean fits) {
        if (!fits) throw new ArithmeticException("long overflow");
        return result;
    }

    public static long multiplyHigh(long a, long b) {
        long low = 0xffffffffL;
        long first = (a >> 32) * (b & low) + ((a & low) * (b & low) >>> 32);
        long second = (a & low) * (b >> 32) + (first & low);
        return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
    }

    public static double nextUp(double x) {
        if (!(x < Double.POSITIVE_INFINITY)) return x;
        return Double.longBitsToDouble(Double.doubleToRawLongBits(x + 0.0) + (x < 0 ? -1 : 1));
    }

    public static double nextDown(double x) { return -nextUp(-x); }
    public static double ulp(double x) { return abs(x) == Double.MAX_VALUE ? 0x1p971 : Double.isFinite(x) ? nextUp(abs(x)) - abs(x) : abs(x); }

    public static synchronized double random() {
        if (random == null) random = new Random();
        return random.nextDouble();
    }

    public static int absExact(int x) { return (int) absExact(x, Integer.MIN_VALUE, "Integer"); }
    public static long absExact(long x) { return absExact(x, Long.MIN_VALUE, "Long"); }
    public static long multiplyFull(int a, int b) { return (long) a * b; }
    public static float scalb(float x, int power) { return (float) scalb((double) x, power); }
    public static int getExponent(double x) { return (int) (Double.doubleToRawLongBits(x) >>> 52 & 0x7ff) - 1023; }
    public static int getExponent(float x) { return (Float.floatToRawIntBits(x) >>> 23 & 0xff) - 127; }
    public static double nextAfter(double x, double to) { return x < to ? nextUp(x) : x > to ? nextDown(x) : x == to ? to : x + to; }
    public static float nextUp(float x) { return x < Float.POSITIVE_INFINITY ? Float.intBitsToFloat(Float.floatToRawIntBits(x + 0f) + (x < 0 ? -1 : 1)) : x; }
    public static float nextDown(float x) { return -nextUp(-x); }
    public static float ulp(float x) { return abs(x) == Float.MAX_VALUE ? 0x1p104f : Float.isFinite(x) ? nextUp(abs(x)) - abs(x) : abs(x); }

    private static long absExact(long x, long least, String type) {
        if (x == least) throw new ArithmeticException("Overflow to represent absolute value of " + type + ".MIN_VALUE");
        return abs(x);
    }
}
