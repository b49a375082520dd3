package mutants.subjects;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.function.Function;
import java.util.function.Supplier;

/** The constants and attributes of recent class files. */
@Modern.Marked(name = "outer", kinds = {int.class, String.class})
final class Modern {
    private Modern() {}

    @Retention(RetentionPolicy.RUNTIME)
    @interface Marked {
        String name() default "none";

        Class<?>[] kinds() default {};
    }

    sealed interface Node permits Leaf, Pair {
        default int depth() {
            return one();
        }

        private static int one() {
            return 1;
        }
    }

    record Leaf(@Marked long weight) implements Node {}

    record Pair<T>(T label, Node rest) implements Node {
        @Override
        public int depth() {
            return Node.super.depth() + rest.depth();
        }
    }

    static Supplier<Object> lambdas(@Marked int size, Function<String, Integer> parse) {
        Function<Long, Node> make = Leaf::new;
        Supplier<Object> anonymous = new Supplier<>() {
            @Override
            public Object get() {
                return Marked.class;
            }
        };
        Function<Node, Integer> depth = Node::depth;
        return () -> "size " + size + parse.apply("1") + depth.apply(make.apply(2L)) + anonymous;
    }
}
