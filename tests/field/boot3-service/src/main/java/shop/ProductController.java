package shop;

import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class ProductController {
    private final JdbcTemplate database;

    public ProductController(JdbcTemplate database) {
        this.database = database;
    }

    @GetMapping("/products")
    public List<String> products() {
        return database.queryForList("select name from product", String.class);
    }
}
