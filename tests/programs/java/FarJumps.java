/** A loop of over 32 KiB of bytecode, which needs goto_w: javac copies the finally block to each way out. */
public class FarJumps {
    static int a = 1, b = 2, c = 3;

    static void run(int rounds) {
        for (int i = 0; i < rounds; i++) {
            try {
                switch (i % 70) {
                    case 0: continue; case 1: continue; case 2: continue; case 3: continue; case 4: continue; case 5: continue;
                    case 6: continue; case 7: continue; case 8: continue; case 9: continue; case 10: continue; case 11: continue;
                    case 12: continue; case 13: continue; case 14: continue; case 15: continue; case 16: continue; case 17: continue;
                    case 18: continue; case 19: continue; case 20: continue; case 21: continue; case 22: continue; case 23: continue;
                    case 24: continue; case 25: continue; case 26: continue; case 27: continue; case 28: continue; case 29: continue;
                    case 30: continue; case 31: continue; case 32: continue; case 33: continue; case 34: continue; case 35: continue;
                    case 36: continue; case 37: continue; case 38: continue; case 39: continue; case 40: continue; case 41: continue;
                    case 42: continue; case 43: continue; case 44: continue; case 45: continue; case 46: continue; case 47: continue;
                    case 48: continue; case 49: continue; case 50: continue; case 51: continue; case 52: continue; case 53: continue;
                    case 54: continue; case 55: continue; case 56: continue; case 57: continue; case 58: continue; case 59: continue;
                    case 60: continue; case 61: continue; case 62: continue; case 63: continue; case 64: continue; case 65: continue;
                    default: a += i;
                }
            } finally {
                a += b * 7 ^ c; b -= c >> 1 ^ a; c ^= a + b * 9;
                a += b * 10 ^ c; b -= c >> 4 ^ a; c ^= a + b * 12;
                a += b * 13 ^ c; b -= c >> 7 ^ a; c ^= a + b * 15;
                a += b * 16 ^ c; b -= c >> 3 ^ a; c ^= a + b * 18;
                a += b * 19 ^ c; b -= c >> 6 ^ a; c ^= a + b * 21;
                a += b * 22 ^ c; b -= c >> 2 ^ a; c ^= a + b * 24;
                a += b * 25 ^ c; b -= c >> 5 ^ a; c ^= a + b * 27;
                a += b * 28 ^ c; b -= c >> 1 ^ a; c ^= a + b * 30;
                a += b * 31 ^ c; b -= c >> 4 ^ a; c ^= a + b * 33;
                a += b * 34 ^ c; b -= c >> 7 ^ a; c ^= a + b * 36;
            }
        }
    }

    public static void main(String[] args) {
        run(300);
        System.out.println(a + " " + b + " " + c);
    }
}
