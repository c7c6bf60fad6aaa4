import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.function.IntBinaryOperator;

/** Enums with bodies and fields, their lookups, and their collections. */
public class Enums {
    enum Operator implements IntBinaryOperator {
        PLUS('+') { public int applyAsInt(int a, int b) { return a + b; } },
        TIMES('*') { public int applyAsInt(int a, int b) { return a * b; } },
        XOR('^') { public int applyAsInt(int a, int b) { return a ^ b; } };

        final char sign;

        Operator(char sign) { this.sign = sign; }
    }

    enum Light {
        RED, GREEN, AMBER;

        Light next() { return values()[(ordinal() + 1) % 3]; }
    }

    public static void main(String[] args) {
        Light light = Light.RED;
        int value = 1;
        for (int i = 0; i < 400; i++) {
            light = light.next();
            Operator operator = Operator.values()[light.ordinal()];
            value = operator.applyAsInt(value, i | 1) + operator.sign + light.compareTo(Light.GREEN);
        }
        System.out.println(value + " " + light + " " + Operator.valueOf("XOR").sign + " " + Operator.PLUS.compareTo(Operator.XOR));
        System.out.println(Operator.TIMES.getClass().getName() + " " + Operator.TIMES.getDeclaringClass().getSimpleName());
        Map<Light, Integer> seconds = new EnumMap<>(Light.class);
        seconds.put(Light.AMBER, 3);
        seconds.put(Light.RED, 30);
        System.out.println(seconds + " " + EnumSet.complementOf(EnumSet.of(Light.GREEN)) + " " + Arrays.toString(Light.class.getEnumConstants()));
        try {
            Light.valueOf("BLUE");
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }
    }
}
