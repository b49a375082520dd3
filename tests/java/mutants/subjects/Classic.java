package mutants.subjects;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import mutants.Ancestor;

/** Code that is valid in a class file of any version, and uses most instructions. */
final class Classic {
    private Classic() {}
}

interface Shape {
    int SIDES = 4;

    double area() throws IOException;
}

class Animal {}

class Bird extends Animal {}

class Cat extends Animal implements Shape {
    @Override
    public double area() {
        return 0.5;
    }
}

class Lion extends Cat {}

class Tiger extends Cat {}

class Oops extends RuntimeException {
    private static final long serialVersionUID = 1;
}

class Numbers {
    static final String NAME = "numbers \u00e9\u20ac";
    static final float RATIO = 1.5f;
    static long total = 77777777777L;
    private double mean;
    private volatile int seen;

    double mix(int i, long l, float f, double d) {
        long shifted = (l << i) ^ (l >>> 3) | ~l;
        float scaled = -f * 2.5f % i;
        mean = mean++ + shifted / d - scaled;
        total += seen++;
        return l > 1 && f < d || i == 100000 ? (byte) i + (char) l + (short) f : (float) d + (long) mean;
    }

    static boolean arrays(int[] ints, long[] longs, byte[] bytes, char[][] chars, double[] doubles) {
        boolean[] flags = new boolean[ints.length];
        short[][] grid = new short[2][3];
        float[] floats = {ints[0]++, longs[1]--};
        for (int at = 0; at < flags.length; at += 300) {
            doubles[at] = grid[at][0] = bytes[at] = (byte) chars[at][1];
            chars[0][at] = (char) (floats[at] + doubles[0] + grid[0][0]);
        }
        return flags[0];
    }

    static char choose(int key) {
        switch (key) {
            case 1: return 'a';
            case 2: key++; break;
            case 3: return 'c';
            default: break;
        }
        switch (key) {
            case -5: return 'x';
            case 900: return 'y';
            default: return 'z';
        }
    }
}

class Flows extends Ancestor implements Shape, Cloneable {
    private Animal pet;
    private static Shape shape;

    Flows(int size) {
        super(size > 0 ? size : 1);
    }

    Flows(boolean wild) {
        this(wild ? 1 : 2);
        pet = wild ? new Lion() : new Bird();
    }

    @Override
    public double area() throws IOException {
        try {
            return shape.area();
        } catch (Oops oops) {
            throw new IOException(oops);
        } finally {
            count = super.next();
        }
    }

    Animal merge(int which, Lion lion, Tiger tiger) {
        Cat cat = which > 0 ? lion : tiger;
        Animal animal = null;
        while (which-- > 0) {
            animal = which == 3 ? cat : new Bird();
            shape = cat;
        }
        return animal == pet ? cat : animal;
    }

    Object reach(Flows flows, Ancestor other) throws CloneNotSupportedException {
        flows.owner = new Ancestor(flows.count + flows.next(), other.self());
        other = flows.count > count ? flows : other;
        return other instanceof Flows ? flows.clone() : other;
    }

    static Serializable covariance(Lion[] lions, Tiger[][] tigers, int[] ints) {
        Animal[] animals = ints != null ? lions : tigers[0];
        Object[] objects = lions == null ? tigers : new int[1][];
        Shape[] shapes = new Cat[] {(Cat) animals[0], lions[0]};
        objects[0] = shapes;
        return shapes.length > 0 ? ints.clone() : animals;
    }

    synchronized List<String> locked(Object lock) {
        List<String> list = new ArrayList<>(lock == null ? 1 : 2);
        synchronized (lock) {
            list.add(new StringBuilder().append(lock).append(1L).toString());
        }
        return list;
    }

    final class Inner {
        int peek() {
            return hashCode() + Flows.this.hashCode();
        }
    }
}

class Subroutines {
    private Subroutines() {}

    /** The test overwrites this code, which no compiler of today would write. It only has to be long enough. */
    static Animal run(int which, Lion lion, Bird bird) {
        long a = 1;
        long b = 2;
        try {
            a = a * b + a * b + a * b + a * b + a * b + a * b + which * (a + (b + (a + b)));
        } catch (Oops oops) {
            return lion;
        }
        return bird;
    }
}
