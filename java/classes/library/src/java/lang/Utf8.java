package java.lang;

/** The one encoding of text as bytes. */
final class Utf8 {
    private Utf8() {}

    static byte[] encode(String text) {
        byte[] bytes = new byte[text.length() * 3];
        int at = 0;
        for (int i = 0; i < text.length(); ) {
            int c = text.codePointAt(i);
            i += Character.charCount(c);
            if (c >= 0xd800 && c <= 0xdfff) c = '?';
            int more = c < 0x80 ? 0 : c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
            bytes[at++] = (byte) (more == 0 ? c : 0xff80 >> more | c >> 6 * more);
            while (more-- > 0) bytes[at++] = (byte) (0x80 | c >> 6 * more & 0x3f);
        }
        byte[] exact = new byte[at];
        System.arraycopy(bytes, 0, exact, 0, at);
        return exact;
    }

    static String decode(byte[] bytes, int at, int end) {
        StringBuilder text = new StringBuilder();
        while (at < end) {
            int c = bytes[at++] & 0xff;
            if (c >= 0x80) {
                int more = c < 0xc2 || c > 0xf4 ? -1 : c < 0xe0 ? 1 : c < 0xf0 ? 2 : 3;
                c &= 0x3f >> more;
                for (; more > 0 && at < end && (bytes[at] & 0xc0) == 0x80; more--) c = c << 6 | bytes[at++] & 0x3f;
                if (more != 0 || c < 0x80 || c > 0x10ffff) c = 0xfffd;
            }
            text.appendCodePoint(c);
        }
        return text.toString();
    }
}
