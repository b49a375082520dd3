package shop;

import org.apache.struts2.ActionSupport;

public class ProductsAction extends ActionSupport {
    private static final long serialVersionUID = 1;

    private String featured;

    @Override
    public String execute() {
        featured = "teapot";
        return SUCCESS;
    }

    public String getFeatured() {
        return featured;
    }
}
