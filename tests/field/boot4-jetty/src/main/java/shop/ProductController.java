package shop;

import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;

@Controller
public class ProductController {
    private final ShopSettings settings;

    public ProductController(ShopSettings settings) {
        this.settings = settings;
    }

    @GetMapping("/products")
    public String products(Model model) {
        model.addAttribute("offer", settings.offer());
        return "products";
    }
}
