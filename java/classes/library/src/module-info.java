/** Being {@code java.base} lets javac compile the library with no JDK class in sight. */
module java.base {}
