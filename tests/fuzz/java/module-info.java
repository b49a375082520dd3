/** A descriptor with every kind of directive. */
module fuzzed {
    requires transitive java.logging;
    requires static java.xml;

    exports api;

    opens api to java.logging;

    uses api.Service;

    provides java.lang.Runnable with api.Service;
}
