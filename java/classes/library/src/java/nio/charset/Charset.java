package java.nio.charset;

/** UTF-8, or a charset whose bytes are the first characters of Unicode. */
public final class Charset {
    private final String name;
    private final int highest;

    Charset(String name, int highest) {
        this.name = name;
        this.highest = highest;
    }

    public String name() { return name; }
    public String toString() { return name; }

    // The rest is public for the sake of java.lang.

    public boolean isUtf8() { return highest > 0xff; }

    public byte[] encodeSingles(String text) {
        int[] codePoints = text.codePoints().toArray();
        byte[] bytes = new byte[codePoints.length];
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (codePoints[i] <= highest ? codePoints[i] : '?');
        return bytes;
    }

    public String decodeSingles(byte[] bytes, int start, int count) {
        char[] text = new char[count];
        for (int i = 0; i < count; i++) text[i] = (char) ((bytes[start + i] & 0xff) <= highest ? bytes[start + i] & 0xff : 0xfffd);
        return new String(text);
    }
}
