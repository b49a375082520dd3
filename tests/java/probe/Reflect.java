package probe;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Tomcat's classes live below the probe's loader and differ between versions, so they are called by name. */
final class Reflect {
    private Reflect() {}

    static Object call(Object target, String name, Object... arguments) throws ReflectiveOperationException {
        for (Method method : target.getClass().getMethods()) {
            if (method.getName().equals(name) && accepts(method.getParameterTypes(), arguments)) {
                return method.invoke(target, arguments);
            }
        }
        throw new NoSuchMethodException(target.getClass().getName() + "." + name);
    }

    private static boolean accepts(Class<?>[] types, Object[] arguments) {
        boolean fits = types.length == arguments.length;
        for (int i = 0; fits && i < types.length; i++) {
            fits = types[i].isPrimitive() || types[i].isInstance(arguments[i]);
        }
        return fits;
    }

    static Object field(Object target, String name) throws ReflectiveOperationException {
        Field field = target.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(target);
    }

    /** HotSpot links a class before it searches it for a member, and does not initialise it. */
    static void link(Class<?> target) throws ReflectiveOperationException {
        MethodHandles.Lookup lookup;
        if (System.getProperty("java.specification.version").equals("1.8")) {
            lookup = (MethodHandles.Lookup) field(MethodHandles.lookup(), "IMPL_LOOKUP");
        } else {
            Method inside = MethodHandles.class.getMethod("privateLookupIn", Class.class, MethodHandles.Lookup.class);
            lookup = (MethodHandles.Lookup) inside.invoke(null, target, MethodHandles.lookup());
        }
        try {
            lookup.findStaticGetter(target, "-", int.class);
        } catch (NoSuchFieldException | IllegalAccessException searched) {
            Throwable cause = searched.getCause();
            if (cause instanceof LinkageError && !(cause instanceof NoSuchFieldError)) {
                throw (LinkageError) cause;
            }
        }
    }
}
