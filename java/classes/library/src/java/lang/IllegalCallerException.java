package java.lang;

public class IllegalCallerException extends RuntimeException {
    public IllegalCallerException() {}
    public IllegalCallerException(String message) { super(message); }
}
