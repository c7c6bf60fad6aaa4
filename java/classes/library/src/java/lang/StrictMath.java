package java.lang;

public final class StrictMath {
    private StrictMath() {}

    public static double sqrt(double x) { return Math.sqrt(x); }
    public static double cbrt(double x) { return Math.cbrt(x); }
    public static native double sin(double x);
    public static native double cos(double x);
    public static native double tan(double x);
    public static double asin(double x) { return Math.asin(x); }
    public static double acos(double x) { return Math.acos(x); }
    public static double atan(double x) { return Math.atan(x); }
    public static double sinh(double x) { return Math.sinh(x); }
    public static double cosh(double x) { return Math.cosh(x); }
    public static double tanh(double x) { return Math.tanh(x); }
    public static native double exp(double x);
    public static double expm1(double x) { return Math.expm1(x); }
    public static native double log(double x);
    public static native double log10(double x);
    public static double log1p(double x) { return Math.log1p(x); }
    public static double floor(double x) { return Math.floor(x); }
    public static double ceil(double x) { return Math.ceil(x); }
    public static double rint(double x) { return Math.rint(x); }
    public static double abs(double x) { return Math.abs(x); }
    public static native double pow(double a, double b);
    public static double atan2(double a, double b) { return Math.atan2(a, b); }
    public static double hypot(double a, double b) { return Math.hypot(a, b); }
    public static double min(double a, double b) { return Math.min(a, b); }
    public static double max(double a, double b) { return Math.max(a, b); }
    public static long round(double x) { return Math.round(x); }
    public static int abs(int x) { return Math.abs(x); }
    public static int min(int a, int b) { return Math.min(a, b); }
    public static int max(int a, int b) { return Math.max(a, b); }
}
