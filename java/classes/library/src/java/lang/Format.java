package java.lang;

import java.math.BigInteger;
import java.util.IllegalFormatConversionException;
import java.util.MissingFormatArgumentException;
import java.util.UnknownFormatConversionException;

/** One run of {@code String.format}, with the conversions {@code b c d e f g h n o s x %}. */
final class Format {
    private final String format;
    private final Object[] arguments;
    private int at;
    private String flags;
    private int width;
    private int precision;

    Format(String format, Object[] arguments) {
        this.format = format;
        this.arguments = arguments;
    }

    String text() {
        StringBuilder text = new StringBuilder();
        int next = 0;
        int index = -1;
        for (int start; (start = format.indexOf('%', at)) >= 0; ) {
            text.append(format, at, start);
            at = start + 1;
            int position = number();
            if (position <= 0 || !take('$')) {
                position = 0;
                at = start + 1;
            }
            char conversion = specifier();
            if (!isSupported(Character.toLowerCase(conversion))) throw System.lacks("format " + format.substring(start, at));
            if (conversion == 'n' || conversion == '%') {
                text.append(conversion == 'n' ? "\n" : pad("%"));
                continue;
            }
            if (!has('<')) index = position > 0 ? position - 1 : next++;
            if (index < 0 || arguments != null && index >= arguments.length) {
                throw new MissingFormatArgumentException(format.substring(start, at));
            }
            String field = convert(Character.toLowerCase(conversion), arguments == null ? null : arguments[index]);
            text.append(pad(conversion <= 'Z' ? field.toUpperCase() : field));
        }
        return text.append(format.substring(at)).toString();
    }

    private char specifier() {
        int start = at;
        while (at < format.length() && "-#+ 0,(<".indexOf(format.charAt(at)) >= 0) at++;
        flags = format.substring(start, at);
        width = number();
        precision = take('.') ? number() : -1;
        if (at == format.length()) throw new UnknownFormatConversionException("%");
        char conversion = format.charAt(at++);
        if ("dsnfx%bceghoBCEGHSXatAT".indexOf(conversion) < 0) throw new UnknownFormatConversionException(String.valueOf(conversion));
        return conversion;
    }

    /** Not dates and hexadecimal reals, nor flags and precisions for which the JDK has exceptions of its own. */
    private boolean isSupported(char conversion) {
        String allowed = switch (conversion) {
            case 'b', 'c', 'h', 's' -> "-<";
            case 'd', 'g' -> "-+ 0,(<";
            case 'e' -> "-+ 0(<";
            case 'f' -> "-+ 0,(<#";
            case 'o', 'x' -> "-#0<";
            case '%' -> "-";
            case 'n' -> width < 0 ? "" : null;
            default -> null;
        };
        if (allowed == null || precision >= 0 && "bhsefg".indexOf(conversion) < 0) return false;
        for (int i = 0; i < flags.length(); i++) {
            if (allowed.indexOf(flags.charAt(i)) < 0 || flags.indexOf(flags.charAt(i)) != i) return false;
        }
        boolean conflicts = has('-') && has('0') || has('+') && has(' ') || conversion == 'f' && has('#') && precision == 0;
        return !conflicts && (width >= 0 || !has('-') && !has('0'));
    }

    private boolean take(char c) {
        if (at == format.length() || format.charAt(at) != c) return false;
        at++;
        return true;
    }

    private int number() {
        int start = at;
        while (at < format.length() && Character.isDigit(format.charAt(at))) at++;
        return at == start ? -1 : Integer.parseInt(format.substring(start, at));
    }

    private boolean has(char flag) { return flags.indexOf(flag) >= 0; }
    private String cut(String text) { return precision >= 0 && precision < text.length() ? text.substring(0, precision) : text; }

    private String pad(String text) {
        if (text.length() >= width) return text;
        String spaces = " ".repeat(width - text.length());
        return has('-') ? text.concat(spaces) : spaces.concat(text);
    }

    private String convert(char conversion, Object value) {
        if (conversion == 'b') return cut(String.valueOf(value instanceof Boolean ? value : (Object) (value != null)));
        if (conversion == 's' || value == null) return cut(String.valueOf(value));
        if (conversion == 'h') return cut(Integer.toHexString(value.hashCode()));
        int bits = value instanceof Integer ? 32 : value instanceof Long ? 64 : value instanceof Short ? 16 : value instanceof Byte ? 8 : 0;
        if (conversion == 'c') {
            if (value instanceof Character) return value.toString();
            if (bits != 0 && bits != 64) return Character.toString(((Number) value).intValue());
        } else if (conversion >= 'e' && conversion <= 'g') {
            if (value instanceof Double || value instanceof Float) return real(conversion, ((Number) value).doubleValue());
        } else if (bits == 0 && conversion == 'd' && value instanceof BigInteger big) {
            return signed(big.signum() < 0, big.abs().toString(), true);
        } else if (bits == 0 && value instanceof BigInteger) {
            throw System.lacks("format %" + conversion + " for a BigInteger");
        } else if (bits != 0) {
            return whole(conversion, ((Number) value).longValue(), bits);
        }
        throw new IllegalFormatConversionException(conversion, value.getClass());
    }

    private String whole(char conversion, long value, int bits) {
        if (conversion == 'd') return signed(value < 0, Long.toString(value).substring(value < 0 ? 1 : 0), true);
        long unsigned = value & -1L >>> 64 - bits;
        String prefix = !has('#') ? "" : conversion == 'x' ? "0x" : "0";
        return zeroFilled(prefix, conversion == 'x' ? Long.toHexString(unsigned) : Long.toOctalString(unsigned));
    }

    private String real(char conversion, double value) {
        if (value != value) return "NaN";
        boolean negative = Double.doubleToRawLongBits(value) < 0;
        if (Double.isInfinite(value)) return signed(negative, "Infinity", false);
        Decimal decimal = Decimal.of(Math.abs(value), false);
        int places = precision < 0 ? 6 : precision;
        boolean fixed = conversion == 'f';
        if (conversion == 'g') {
            places = Math.max(places, 1) - 1;
            int exponent = decimal.round(places + 1).exponent();
            fixed = exponent >= -4 && exponent <= places;
            if (fixed) places -= exponent;
        }
        if (fixed) return signed(negative, decimal.fixed(places), true);
        String mantissa = decimal.mantissa(places);
        int size = Math.abs(decimal.exponent());
        return signed(negative, mantissa + (decimal.exponent() < 0 ? "e-" : "e+") + (size < 10 ? "0" : "") + size, true);
    }

    private String signed(boolean negative, String magnitude, boolean finite) {
        if (finite && has(',')) {
            StringBuilder grouped = new StringBuilder(magnitude);
            int point = magnitude.indexOf('.');
            for (int i = (point < 0 ? magnitude.length() : point) - 3; i > 0; i -= 3) grouped.insert(i, ',');
            magnitude = grouped.toString();
        }
        String sign = negative ? (has('(') ? "(" : "-") : has('+') ? "+" : has(' ') ? " " : "";
        if (negative && has('(')) magnitude += ")";
        return finite ? zeroFilled(sign, magnitude) : sign.concat(magnitude);
    }

    private String zeroFilled(String prefix, String digits) {
        int missing = width - prefix.length() - digits.length();
        return prefix.concat(missing > 0 && has('0') ? "0".repeat(missing).concat(digits) : digits);
    }
}
