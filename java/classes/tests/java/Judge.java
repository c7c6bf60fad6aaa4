/** Prints for each named class whether it links. */
public class Judge {
    public static void main(String[] names) throws Exception {
        for (String name : names) {
            try {
                Class.forName(name);
                System.out.println("ok");
            } catch (LinkageError e) {
                System.out.println(e.getClass().getSimpleName());
            }
        }
    }
}
