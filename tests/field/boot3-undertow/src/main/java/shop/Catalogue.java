package shop;

import java.util.List;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

@Repository
public class Catalogue {
    private final JdbcClient database;

    public Catalogue(JdbcClient database) {
        this.database = database;
    }

    @Cacheable("names")
    public List<String> names() {
        return database.sql("select name from product").query(String.class).list();
    }
}
