package shop;

import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Named;

@Named
@RequestScoped
public class Catalogue {
    public String getFeatured() {
        return "teapot";
    }
}
